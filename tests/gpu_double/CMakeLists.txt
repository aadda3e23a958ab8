# One library under the names of them all, in a folder that only tests put on the loader's path.
set(double_folder ${PROJECT_BINARY_DIR}/tests/gpu_double/lib)
find_package(Threads REQUIRED)
add_library(gpu_double MODULE cuda.c gpudirect.c machine.c nccl.c nvml.c tuning.c)
set_target_properties(gpu_double PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${double_folder})
target_include_directories(gpu_double PRIVATE ..)
target_include_directories(gpu_double SYSTEM PRIVATE ${CUDA_INCLUDE_DIR} ${NCCL_INCLUDE_DIR})
target_link_libraries(gpu_double PRIVATE flitwise Threads::Threads m)

file(MAKE_DIRECTORY ${double_folder})
foreach(name libcudart.so.13 libcuda.so.1 libnccl.so.2 libnvidia-ml.so.1)
  file(CREATE_LINK libgpu_double.so ${double_folder}/${name} SYMBOLIC)
endforeach()
configure_file(nvidia-smi ${double_folder}/nvidia-smi COPYONLY)

# HIP, libibverbs, libmlx5 and sysfs are a second library, which is preloaded after the first. With
# the folder "amd" on the loader's path in place of the one above, the GPUs are AMD's.
if(verbs IN_LIST FLITWISE_PROBES)
  add_library(device_double MODULE hip.c sysfs.c verbs.c)
  set_target_properties(device_double PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${double_folder}/devices)
  target_include_directories(device_double PRIVATE .. ${PROJECT_SOURCE_DIR}/lib/include)
  target_include_directories(device_double SYSTEM PRIVATE ${CUDA_INCLUDE_DIR} ${VERBS_INCLUDE_DIR})
  target_link_libraries(device_double PRIVATE ${CMAKE_DL_LIBS} m)
  add_dependencies(calibrate_run_devices_suite gpu_double device_double)

  file(MAKE_DIRECTORY ${double_folder}/devices ${double_folder}/amd)
  foreach(name devices/libibverbs.so.1 devices/libmlx5.so.1 amd/libamdhip64.so.7)
    file(CREATE_LINK ../devices/libdevice_double.so ${double_folder}/${name} SYMBOLIC)
  endforeach()
  foreach(name libgpu_double.so librccl.so.1)
    file(CREATE_LINK ../libgpu_double.so ${double_folder}/amd/${name} SYMBOLIC)
  endforeach()
  configure_file(make_sysfs.sh ${double_folder}/make_sysfs.sh COPYONLY)
endif()
