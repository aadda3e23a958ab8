find_package(Threads REQUIRED)

add_library(flitwise_test_library STATIC harness.c trial.c folder.c)
target_compile_definitions(flitwise_test_library PUBLIC SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
target_link_libraries(flitwise_test_library PUBLIC flitwise_test_main Threads::Threads)

foreach(name properties groups closed_forms topologies placements links stock bad_systems bad_queries
             spellings overrides files struct_sizes threads mutations examples correction)
  flitwise_add_suite(library_${name} SOURCES test_${name}.c LIBRARIES flitwise_test_library)
endforeach()
set_tests_properties(library_threads PROPERTIES LABELS threads)

function(add_script_test name script)
  add_test(NAME ${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT
    "CMAKE=${CMAKE_COMMAND};CC=${CMAKE_C_COMPILER};CK_DEFAULT_TIMEOUT=0;FLITWISE_PATH=")
endfunction()

add_executable(library_locale_suite test_locale.c)
set_target_properties(library_locale_suite PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_link_libraries(library_locale_suite PRIVATE flitwise_test_library)
add_script_test(library_locale with_comma_locale.sh $<TARGET_FILE:library_locale_suite>)

add_script_test(library_symbols check_symbols.sh ${PROJECT_SOURCE_DIR}/lib/include/flitwise/model.h
                $<TARGET_FILE:flitwise> $<TARGET_FILE:flitwise_static>)
add_script_test(library_install check_install.sh ${PROJECT_BINARY_DIR}/lib
                ${PROJECT_SOURCE_DIR}/examples/predict.c ${FLITWISE_SANITIZE})

add_subdirectory(${PROJECT_SOURCE_DIR}/examples ${PROJECT_BINARY_DIR}/examples)
add_test(NAME example_predict COMMAND example_predict ${PROJECT_SOURCE_DIR}/examples/cluster.yaml)
add_test(NAME example_bucket_size COMMAND example_bucket_size)
add_script_test(library_manual check_manual.sh ${PROJECT_SOURCE_DIR}/docs/database.md
                $<TARGET_FILE:example_predict>)
