find_package(Threads REQUIRED)

add_library(flitwise_test_library STATIC harness.c trial.c folder.c)
target_compile_definitions(flitwise_test_library PUBLIC SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
target_link_libraries(flitwise_test_library PUBLIC flitwise_test_main Threads::Threads)

foreach(name properties groups closed_forms topologies placements links stock bad_systems bad_queries
             spellings overrides files struct_sizes threads mutations examples correction sharding
             software_costs migration nccl_rules siblings interval kernels cache)
  flitwise_add_suite(library_${name} SOURCES test_${name}.c LIBRARIES flitwise_test_library)
endforeach()
set_tests_properties(library_threads PROPERTIES LABELS threads)

add_executable(library_locale_suite test_locale.c)
set_target_properties(library_locale_suite PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_link_libraries(library_locale_suite PRIVATE flitwise_test_library)
add_script_test(library_locale with_comma_locale.sh $<TARGET_FILE:library_locale_suite>)

add_subdirectory(${PROJECT_SOURCE_DIR}/examples ${PROJECT_BINARY_DIR}/examples)
add_test(NAME example_predict COMMAND example_predict ${PROJECT_SOURCE_DIR}/examples/cluster.yaml)
add_test(NAME example_bucket_size COMMAND example_bucket_size)
