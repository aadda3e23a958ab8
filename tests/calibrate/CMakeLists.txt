add_library(calibrate_test_support STATIC imported.c scratch.c synthetic.c)
target_compile_definitions(calibrate_test_support PRIVATE
  CALIBRATE="$<TARGET_FILE:calibrate>" FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(calibrate_test_support PUBLIC calibrate_core flitwise_test_main)
add_dependencies(calibrate_test_support calibrate)

foreach(name log_formats nccl_tests import_command topology published_samples fit check refit)
  flitwise_add_suite(calibrate_${name} SOURCES test_${name}.c LIBRARIES calibrate_test_support)
endforeach()

set(FLITWISE_SAMPLES ${PROJECT_SOURCE_DIR}/../shared/samples CACHE PATH
    "Published logs to test the importers on; that test is skipped without them")
target_compile_definitions(calibrate_published_samples_suite PRIVATE SAMPLES="${FLITWISE_SAMPLES}")

add_subdirectory(../fuzz ${PROJECT_BINARY_DIR}/tests/fuzz)
