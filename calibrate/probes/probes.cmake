# The probes of `calibrate run`. Each is built if its library's headers are found. None is linked:
# the library is loaded at run time, so the program starts where it is not installed.
option(FLITWISE_CUDA "Build the CUDA probe, if the CUDA Runtime 12 or later is found" ON)
option(FLITWISE_NCCL "Build the NCCL probe, if NCCL is found too" ON)
option(FLITWISE_VERBS "Build the verbs probe, if libibverbs is found" ON)
option(FLITWISE_MPI "Build the MPI probe and runs on several nodes, if MPI is found" ON)
option(FLITWISE_ALL_PROBES "Fail unless all four are found" OFF)

set(built_probes "")

# `library` is only where to look if the system's loader does not find it.
macro(add_probe name library)
  cmake_parse_arguments(PROBE "" "" "INCLUDES;SOURCES" ${ARGN})
  string(TOUPPER ${name} upper_name)
  get_filename_component(library_folder "${library}" DIRECTORY)
  list(TRANSFORM PROBE_SOURCES PREPEND probes/)
  target_sources(calibrate_core PRIVATE ${PROBE_SOURCES})
  target_include_directories(calibrate_core SYSTEM PRIVATE ${PROBE_INCLUDES})
  set_property(SOURCE ${PROBE_SOURCES} run/probe.c run/world.c APPEND PROPERTY COMPILE_DEFINITIONS
               HAVE_${upper_name} ${upper_name}_FOLDER="${library_folder}")
  list(APPEND built_probes ${name})
endmacro()

# Sets `result` if the header has a line that matches.
function(header_has folder header pattern result)
  set(lines "")
  if(EXISTS "${folder}/${header}")
    file(STRINGS "${folder}/${header}" lines REGEX "${pattern}" LIMIT_COUNT 1)
  endif()
  set(${result} "${lines}" PARENT_SCOPE)
endfunction()

if(FLITWISE_MPI)
  find_package(MPI QUIET COMPONENTS C)
  set(mpi_libraries ${MPI_C_LIBRARIES})
  list(FILTER mpi_libraries INCLUDE REGEX "/libmpi[^/]*\\.so[^/]*$")
  if(MPI_C_FOUND AND mpi_libraries)
    # MPIs differ in their binary interface, so only a library of this one's soname will do.
    list(GET mpi_libraries 0 mpi_library)
    execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${mpi_library} OUTPUT_VARIABLE mpi_headers)
    string(REGEX MATCH "SONAME +([^\n]+)" mpi_has_soname "${mpi_headers}")
    set(mpi_file ${CMAKE_MATCH_1})
  endif()
  if(mpi_has_soname)
    add_probe(mpi "${mpi_library}" INCLUDES ${MPI_C_INCLUDE_DIRS} SOURCES mpi_library.c mpi_probe.c)
    set_property(SOURCE probes/mpi_library.c APPEND PROPERTY COMPILE_DEFINITIONS
                 MPI_FILE="${mpi_file}")
  endif()
endif()

set(FLITWISE_PROBES "${built_probes}" CACHE INTERNAL "")
foreach(name IN ITEMS cuda nccl verbs mpi)
  if(name IN_LIST built_probes)
    message(STATUS "calibrate's ${name} probe: found")
  elseif(FLITWISE_ALL_PROBES)
    message(FATAL_ERROR "calibrate's ${name} probe: not found; see docs/measuring.md")
  else()
    message(STATUS "calibrate's ${name} probe: left out")
  endif()
endforeach()
