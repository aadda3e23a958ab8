add_executable(serve_benchmark serve.c)
target_compile_definitions(serve_benchmark PRIVATE MODELS="${PROJECT_SOURCE_DIR}/examples/plan/")
target_link_libraries(serve_benchmark PRIVATE flitwise_static m)
set_target_properties(serve_benchmark PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks)
