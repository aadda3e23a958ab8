add_library(flitwise_test_planning STATIC plans.c simulation.c)
target_link_libraries(flitwise_test_planning PUBLIC flitwise_test_library)

foreach(name configs traffic steps techniques measured memory pipelines search frameworks megatron properties
             unused_keys)
  flitwise_add_suite(planning_${name} SOURCES test_${name}.c LIBRARIES flitwise_test_planning)
endforeach()

add_test(NAME example_plan COMMAND example_plan ${PROJECT_SOURCE_DIR}/examples/plan/llama3.1-70b.json)
set_tests_properties(example_plan PROPERTIES PASS_REGULAR_EXPRESSION "^tp [0-9]+, cp")
