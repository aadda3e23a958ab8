list(JOIN FLITWISE_PROBES " " probes)
# The tests pass Open MPI's options, and take a rank's node from its variables.
if(mpi IN_LIST FLITWISE_PROBES)
  execute_process(COMMAND ${MPIEXEC_EXECUTABLE} --version OUTPUT_VARIABLE mpi_version ERROR_QUIET)
  if(mpi_version MATCHES "open-mpi")
    set(open_mpirun ${MPIEXEC_EXECUTABLE})
    set(OPEN_MPIRUN ${open_mpirun} PARENT_SCOPE)
  endif()
endif()

add_library(calibrate_test_support STATIC imported.c launch.c on_double.c scratch.c synthetic.c)
target_compile_definitions(calibrate_test_support PRIVATE
  CALIBRATE="$<TARGET_FILE:calibrate>" FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}"
  PROBES="${probes}" MPIRUN="${open_mpirun}"
  PUBLIC DOUBLE="${PROJECT_BINARY_DIR}/tests/gpu_double/lib")
target_link_libraries(calibrate_test_support PUBLIC calibrate_core flitwise_test_main)
add_dependencies(calibrate_test_support calibrate)

foreach(name log_formats nccl_tests import_command topology published_samples fit fit_scaling check
             reports refit fit_kernels tuning nccl_settings run run_mpi run_gpu run_devices)
  flitwise_add_suite(calibrate_${name} SOURCES test_${name}.c LIBRARIES calibrate_test_support)
endforeach()

foreach(name budget folder nodes settings)
  flitwise_add_suite(calibrate_run_${name} SOURCES test_run_${name}.c LIBRARIES calibrate_test_support)
endforeach()
target_sources(calibrate_run_folder_suite PRIVATE kill_at_call.c)
add_library(kill_at_call MODULE kill_at_call.c)
add_dependencies(calibrate_run_folder_suite kill_at_call)
target_compile_definitions(calibrate_run_folder_suite PRIVATE KILLER="$<TARGET_FILE:kill_at_call>")

if(mpi IN_LIST FLITWISE_PROBES)
  add_library(cray_mpi MODULE cray_mpi.c)
  set_target_properties(cray_mpi PROPERTIES PREFIX "" OUTPUT_NAME ${MPI_FILE} SUFFIX ""
                                            LIBRARY_OUTPUT_DIRECTORY cray_mpi)
  add_dependencies(calibrate_run_mpi_suite cray_mpi)
  add_script_test(calibrate_built_by_mpicc built_by_mpicc.sh ${PROJECT_SOURCE_DIR})
endif()
target_compile_definitions(calibrate_run_mpi_suite PRIVATE
  CRAY_MPI="${CMAKE_CURRENT_BINARY_DIR}/cray_mpi")

# The double is written against the real headers.
get_filename_component(cuda_folder "${CUDA_LIBRARY}" DIRECTORY)
get_filename_component(nccl_folder "${NCCL_LIBRARY}" DIRECTORY)
find_path(CUDA_INCLUDE_DIR cuda_runtime_api.h HINTS ${cuda_folder}/../include)
find_path(NCCL_INCLUDE_DIR nccl.h HINTS ${nccl_folder}/../include)
if(nccl IN_LIST FLITWISE_PROBES AND CUDA_INCLUDE_DIR AND NCCL_INCLUDE_DIR)
  add_subdirectory(../gpu_double ${PROJECT_BINARY_DIR}/tests/gpu_double)
  add_dependencies(calibrate_test_support gpu_double)
endif()

if(verbs IN_LIST FLITWISE_PROBES)
  flitwise_add_suite(calibrate_run_rails SOURCES test_run_rails.c LIBRARIES calibrate_test_support)
  target_include_directories(calibrate_run_rails_suite SYSTEM PRIVATE ${VERBS_INCLUDE_DIR})
  set_tests_properties(calibrate_run_rails PROPERTIES LABELS threads)
endif()

set(FLITWISE_SAMPLES ${PROJECT_SOURCE_DIR}/../shared/samples CACHE PATH
    "Published logs to test the importers on; that test is skipped without them")
target_compile_definitions(calibrate_published_samples_suite PRIVATE SAMPLES="${FLITWISE_SAMPLES}")

add_subdirectory(../fuzz ${PROJECT_BINARY_DIR}/tests/fuzz)
