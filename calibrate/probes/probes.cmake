# The probes of `calibrate run`. None links its library, which is loaded at run time, so that the
# program starts where it is not installed.
option(FLITWISE_CUDA "Build the probe of copies, for CUDA and HIP" ON)
option(FLITWISE_NCCL "With that, build the probe of NCCL and RCCL" ON)
option(FLITWISE_VERBS "Build the verbs probe, if libibverbs is found" ON)
option(FLITWISE_MPI "Build the MPI probe and runs on several nodes, if MPI is found" ON)
option(FLITWISE_ALL_PROBES "Fail unless all four are built" OFF)

include(CheckSymbolExists)
set(built_probes "")

# `library` is only where to look if the system's loader does not find it.
macro(add_probe name library)
  cmake_parse_arguments(PROBE "" "" "INCLUDES;SOURCES" ${ARGN})
  string(TOUPPER ${name} upper_name)
  get_filename_component(library_folder "${library}" DIRECTORY)
  list(TRANSFORM PROBE_SOURCES PREPEND probes/)
  target_sources(calibrate_core PRIVATE ${PROBE_SOURCES})
  target_include_directories(calibrate_core SYSTEM PRIVATE ${PROBE_INCLUDES})
  set_property(SOURCE ${PROBE_SOURCES} run/world.c APPEND PROPERTY COMPILE_DEFINITIONS
               HAVE_${upper_name} ${upper_name}_FOLDER="${library_folder}")
  list(APPEND built_probes ${name})
endmacro()

# Sets `result` if the header, with all that it includes, is there and declares the function.
function(header_declares header name result)
  set(CMAKE_REQUIRED_INCLUDES ${ARGN})
  set(CMAKE_REQUIRED_QUIET ON)
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  if(NOT ${result} AND NOT "${ARGN}" MATCHES NOTFOUND)
    unset(${result} CACHE) # it may have been installed since
    check_symbol_exists(${name} ${header} ${result})
  endif()
endfunction()

# The GPU probes declare what they call in gpu_api.h, so they need no toolkit. Where there is one, its
# folder is the last place to look for its libraries.
set(cuda_hints ${CUDAToolkit_ROOT} $ENV{CUDAToolkit_ROOT} $ENV{CUDA_HOME} $ENV{CUDA_PATH}
               /usr/local/cuda)
set(nccl_hints ${NCCL_ROOT} $ENV{NCCL_ROOT} $ENV{NCCL_HOME} ${cuda_hints})
set(rocm_hints $ENV{ROCM_PATH} /opt/rocm)
find_library(CUDA_LIBRARY NAMES libcudart.so.13 libcudart.so.12 NAMES_PER_DIR
             HINTS ${cuda_hints} PATH_SUFFIXES lib64 lib)
find_library(NCCL_LIBRARY libnccl.so.2 HINTS ${nccl_hints} PATH_SUFFIXES lib64 lib)
find_library(HIP_LIBRARY NAMES libamdhip64.so.7 libamdhip64.so.6 libamdhip64.so.5 NAMES_PER_DIR
             HINTS ${rocm_hints} PATH_SUFFIXES lib)
get_filename_component(cuda_folder "${CUDA_LIBRARY}" DIRECTORY)
get_filename_component(nccl_folder "${NCCL_LIBRARY}" DIRECTORY)
get_filename_component(rocm_folder "${HIP_LIBRARY}" DIRECTORY)
set_property(SOURCE probes/cuda_platform.c probes/hip_platform.c APPEND PROPERTY COMPILE_DEFINITIONS
             CUDA_FOLDER="${cuda_folder}" NCCL_FOLDER="${nccl_folder}" ROCM_FOLDER="${rocm_folder}")

# What the probes share.
target_sources(calibrate_core PRIVATE probes/buffer.c probes/collective.c probes/cuda_platform.c
               probes/dynamic_library.c probes/gpu_runtime.c probes/hip_platform.c)

if(FLITWISE_CUDA)
  add_probe(cuda "" SOURCES copy_probe.c)
  if(FLITWISE_NCCL)
    add_probe(nccl "" SOURCES nccl_probe.c)
  endif()
endif()

if(FLITWISE_VERBS)
  find_path(VERBS_INCLUDE_DIR infiniband/verbs.h)
  find_library(VERBS_LIBRARY ibverbs)
  header_declares(infiniband/verbs.h ibv_reg_dmabuf_mr HAS_VERBS_34 ${VERBS_INCLUDE_DIR})
  if(HAS_VERBS_34)
    add_probe(verbs "${VERBS_LIBRARY}" INCLUDES ${VERBS_INCLUDE_DIR}
              SOURCES verbs_connection.c verbs_ports.c verbs_probe.c)
  endif()
endif()

if(FLITWISE_MPI)
  find_package(MPI QUIET COMPONENTS C)
  set(mpi_libraries ${MPI_C_LIBRARIES})
  if(MPI_C_FOUND AND NOT mpi_libraries)
    # The compiler is a wrapper such as mpicc, which links MPI by itself.
    foreach(name IN LISTS CMAKE_C_IMPLICIT_LINK_LIBRARIES)
      foreach(folder IN LISTS CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
        if(EXISTS ${folder}/lib${name}.so)
          list(APPEND mpi_libraries ${folder}/lib${name}.so)
        endif()
      endforeach()
    endforeach()
  endif()
  list(FILTER mpi_libraries INCLUDE REGEX "/libmpi[^/]*\\.so[^/]*$")
  if(MPI_C_FOUND AND mpi_libraries)
    # MPIs differ in their binary interface, so only a library of this one's soname will do.
    list(GET mpi_libraries 0 mpi_library)
    execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${mpi_library} OUTPUT_VARIABLE mpi_headers)
    string(REGEX MATCH "SONAME +([^\n]+)" mpi_has_soname "${mpi_headers}")
    set(mpi_file ${CMAKE_MATCH_1})
  endif()
  if(mpi_has_soname)
    set(MPI_FILE ${mpi_file} CACHE INTERNAL "")
    add_probe(mpi "${mpi_library}" INCLUDES ${MPI_C_INCLUDE_DIRS} SOURCES mpi_probe.c)
    set_property(SOURCE probes/mpi_probe.c APPEND PROPERTY COMPILE_DEFINITIONS
                 MPI_FILE="${mpi_file}")
  endif()
endif()

set(FLITWISE_PROBES "${built_probes}" CACHE INTERNAL "")
foreach(name IN ITEMS cuda nccl verbs mpi)
  string(TOUPPER ${name}_PROBE macro_name)
  set(address NULL)
  if(name IN_LIST built_probes)
    message(STATUS "calibrate's ${name} probe: found")
    set(address "&${name}_probe")
  elseif(FLITWISE_ALL_PROBES)
    message(FATAL_ERROR "calibrate's ${name} probe: not found; see docs/measuring.md")
  else()
    message(STATUS "calibrate's ${name} probe: left out")
  endif()
  set_property(SOURCE run/probe.c APPEND PROPERTY COMPILE_DEFINITIONS ${macro_name}=${address})
endforeach()
