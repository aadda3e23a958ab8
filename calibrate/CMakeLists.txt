pkg_check_modules(EXPAT REQUIRED IMPORTED_TARGET GLOBAL expat)
pkg_check_modules(GSL REQUIRED IMPORTED_TARGET GLOBAL gsl)
find_package(Threads REQUIRED)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)

# Everything but main(), so that tests and fuzzers can link it.
add_library(calibrate_core STATIC
  common/input_file.c common/line_prefix.c common/line_reader.c common/line_words.c
  common/system_path.c common/text_format.c common/yaml_writer.c

  check/causes.c check/check.c check/check_command.c check/check_page.c check/faults.c
  check/verdict.c

  fit/advice.c fit/calibrated_file.c fit/calibration.c fit/estimates.c fit/evidence.c fit/findings.c
  fit/fit.c fit/fit_command.c fit/fit_page.c fit/fit_report.c fit/least_squares.c fit/lineage.c
  fit/objective.c fit/parallel.c fit/parameter_text.c fit/problem.c fit/sample_curves.c
  fit/samples.c fit/selection.c fit/size_correction.c fit/size_curve.c

  run/buffer.c run/cluster.c run/collective.c run/conclusion.c run/description.c
  run/dynamic_library.c run/folder.c run/inventory.c run/overview.c run/pci_place.c run/plan.c
  run/probe.c run/record.c run/run.c run/run_command.c run/screening.c run/sweep.c run/team.c
  run/thread_team.c run/timing.c run/watchdog.c run/world.c

  refit/database.c refit/refit_command.c refit/refit_report.c refit/rewrite.c refit/sources.c
  refit/stock_fit.c

  import/device_matrix.c import/hccl_test.c import/import.c import/import_command.c
  import/measurement_csv.c import/nccl_evidence.c import/nccl_rank_list.c import/nccl_row.c
  import/nccl_table.c import/nccl_tests.c import/nvbandwidth_json.c import/nvbandwidth_test.c
  import/nvbandwidth_text.c import/osu.c import/p2p_bandwidth_latency.c import/perftest.c
  import/table_row.c import/timing_log.c

  topology/ibstat.c topology/ibv_devinfo.c topology/nccl_xml.c topology/nccl_xml_tree.c
  topology/nearest_preset.c topology/node_facts.c topology/node_profile.c topology/nvidia_smi.c
  topology/plan_network.c topology/plan_scale_up.c topology/port_listing.c topology/preset.c
  topology/system_file.c topology/system_plan.c topology/topology.c topology/topology_command.c)
# "common/NAME.h" is found here or in cli/, so the two folders share no file name.
target_include_directories(calibrate_core PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(calibrate_core PUBLIC flitwise_report
                                     PRIVATE PkgConfig::EXPAT PkgConfig::GSL PkgConfig::YAML
                                             Threads::Threads ${CMAKE_DL_LIBS})
include(probes/probes.cmake)

add_executable(calibrate main.c)
target_link_libraries(calibrate PRIVATE calibrate_core)
