# One library under the names of all three, in a folder that only tests put on the loader's path.
set(double_folder ${PROJECT_BINARY_DIR}/tests/gpu_double/lib)
find_package(Threads REQUIRED)
add_library(gpu_double MODULE cuda.c machine.c nccl.c)
set_target_properties(gpu_double PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${double_folder})
target_include_directories(gpu_double PRIVATE ..)
target_include_directories(gpu_double SYSTEM PRIVATE ${CUDA_INCLUDE_DIR} ${NCCL_INCLUDE_DIR})
target_link_libraries(gpu_double PRIVATE flitwise Threads::Threads m)

file(MAKE_DIRECTORY ${double_folder})
foreach(name libcudart.so.13 libcuda.so.1 libnccl.so.2)
  file(CREATE_LINK libgpu_double.so ${double_folder}/${name} SYMBOLIC)
endforeach()
configure_file(nvidia-smi ${double_folder}/nvidia-smi COPYONLY)
