# A libFuzzer target for each parser, built with Clang and
# -DFLITWISE_SANITIZE=fuzzer-no-link,address,undefined. CTest runs each over its seeds. To fuzz:
#   mkdir corpus && bin/fuzz_osu -max_total_time=60 -close_fd_mask=2 corpus SOURCE/tests/calibrate/logs
if(NOT FLITWISE_SANITIZE MATCHES fuzzer-no-link)
  # Other builds only compile the sources, which also gives clang-tidy their flags.
  add_library(fuzz_sources OBJECT fuzz_clues.c fuzz_input.c fuzz_log.c fuzz_topology.c)
  set_property(SOURCE fuzz_log.c PROPERTY COMPILE_DEFINITIONS FUZZED_FORMAT=nccl_tests_format)
  set_property(SOURCE fuzz_topology.c PROPERTY COMPILE_DEFINITIONS FUZZED_FORMAT=nvidia_smi_format)
  target_include_directories(fuzz_sources PRIVATE ..)
  target_link_libraries(fuzz_sources PRIVATE calibrate_core)
  return()
endif()

function(add_fuzzers source seeds)
  foreach(format IN LISTS ARGN)
    add_executable(fuzz_${format} ${source} fuzz_input.c)
    target_compile_definitions(fuzz_${format} PRIVATE FUZZED_FORMAT=${format}_format)
    target_include_directories(fuzz_${format} PRIVATE ..)
    target_link_libraries(fuzz_${format} PRIVATE calibrate_core)
    target_link_options(fuzz_${format} PRIVATE -fsanitize=fuzzer)
    add_test(NAME fuzz_${format}
             COMMAND fuzz_${format} -runs=0 ${PROJECT_SOURCE_DIR}/tests/calibrate/${seeds})
  endforeach()
endfunction()

add_fuzzers(fuzz_log.c logs nccl_tests hccl_test osu perftest nvbandwidth_text nvbandwidth_json
            p2p_bandwidth_latency measurement_csv json_logs rccl_tests_csv all_reduce_bench
            ds_bench)
add_fuzzers(fuzz_topology.c topologies nvidia_smi rocm_smi nccl_xml port_listing)
add_fuzzers(fuzz_clues.c logs clues)
