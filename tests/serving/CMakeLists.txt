add_library(flitwise_test_serving STATIC services.c)
target_link_libraries(flitwise_test_serving PUBLIC flitwise_test_planning)

foreach(name closed_forms properties search)
  flitwise_add_suite(serving_${name} SOURCES test_${name}.c LIBRARIES flitwise_test_serving)
endforeach()

# The simulation times its steps with the model's own functions, which the library does not export.
flitwise_add_suite(serving_load SOURCES test_load.c $<TARGET_OBJECTS:flitwise_objects>)
target_compile_definitions(serving_load_suite PRIVATE SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
target_include_directories(serving_load_suite PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/lib)
