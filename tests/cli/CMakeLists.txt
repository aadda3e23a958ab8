add_library(flitwise_test_command STATIC command.c)
target_compile_definitions(flitwise_test_command PRIVATE
  FLITWISE="$<TARGET_FILE:flitwise_command>" DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
target_link_libraries(flitwise_test_command PUBLIC flitwise_cli_common flitwise_test_main)
add_dependencies(flitwise_test_command flitwise_command)

foreach(name measurements score usage entries predict explain kernels batch validate plan plan_batch
             plan_examples plan_measured serve)
  flitwise_add_suite(cli_${name} SOURCES test_${name}.c LIBRARIES flitwise_test_command)
endforeach()

foreach(name plan plan_examples plan_measured serve)
  target_compile_definitions(cli_${name}_suite PRIVATE EXAMPLES="${PROJECT_SOURCE_DIR}/examples/plan"
                             COMMANDS="$<TARGET_FILE_DIR:flitwise_command>")
endforeach()
