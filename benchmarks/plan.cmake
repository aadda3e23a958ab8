add_executable(plan_benchmark plan.c)
target_compile_definitions(plan_benchmark PRIVATE MODELS="${PROJECT_SOURCE_DIR}/examples/plan/")
target_link_libraries(plan_benchmark PRIVATE flitwise_static m)
set_target_properties(plan_benchmark PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks)
