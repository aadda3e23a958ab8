pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)

add_library(flitwise_test_main STATIC support/suite.c)
target_include_directories(flitwise_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(flitwise_test_main PUBLIC PkgConfig::CHECK flitwise_static m)

# One Check suite as one CTest test. A source defines make_suite().
function(flitwise_add_suite name)
  cmake_parse_arguments(SUITE "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name}_suite ${SUITE_SOURCES})
  set_target_properties(${name}_suite PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  target_link_libraries(${name}_suite PRIVATE flitwise_test_main ${SUITE_LIBRARIES})
  add_test(NAME ${name} COMMAND ${name}_suite)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "CK_DEFAULT_TIMEOUT=0;FLITWISE_PATH="
                                          SKIP_RETURN_CODE 77)
endfunction()

function(add_script_test name script)
  add_test(NAME ${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT
    "CMAKE=${CMAKE_COMMAND};CC=${CMAKE_C_COMPILER};CK_DEFAULT_TIMEOUT=0;FLITWISE_PATH=")
endfunction()

add_subdirectory(library)
add_subdirectory(planning)
add_subdirectory(abi)
add_subdirectory(architecture)
add_subdirectory(packaging)
if(FLITWISE_COMMANDS)
  add_subdirectory(cli)
endif()
if(TARGET calibrate)
  add_subdirectory(calibrate)
  add_subdirectory(soft_roce)
endif()
if(FLITWISE_COMMANDS)
  add_subdirectory(manual)
endif()
