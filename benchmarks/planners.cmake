add_executable(planners_benchmark planners.c)
target_compile_definitions(planners_benchmark PRIVATE MODELS="${PROJECT_SOURCE_DIR}/examples/plan/")
target_link_libraries(planners_benchmark PRIVATE flitwise_static m)
set_target_properties(planners_benchmark PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks)
