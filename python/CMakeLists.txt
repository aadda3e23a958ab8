find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)

# Written while configuring, so that clang-tidy finds it without a build.
set(table_sources ${CMAKE_CURRENT_SOURCE_DIR}/write_tables.py
    ${PROJECT_SOURCE_DIR}/lib/include/flitwise/model.h ${CMAKE_CURRENT_SOURCE_DIR}/flitwise/records.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${table_sources})
execute_process(COMMAND ${Python_EXECUTABLE} ${table_sources} ${CMAKE_CURRENT_BINARY_DIR}/tables.new
                COMMAND_ERROR_IS_FATAL ANY)
configure_file(${CMAKE_CURRENT_BINARY_DIR}/tables.new record_tables.h COPYONLY)

file(GLOB sources CONFIGURE_DEPENDS core/*.c)
Python_add_library(flitwise_python MODULE ${sources})
# The stable ABI: one build serves Python 3.10 and every later one.
target_compile_definitions(flitwise_python PRIVATE Py_LIMITED_API=0x030A0000)
set_target_properties(flitwise_python PROPERTIES OUTPUT_NAME _core SUFFIX .abi3.so C_VISIBILITY_PRESET hidden)
target_include_directories(flitwise_python PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(flitwise_python SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(flitwise_python PRIVATE flitwise_measure)
# Another copy of Flitwise or of its libraries in the process must not meet this one.
target_link_options(flitwise_python PRIVATE LINKER:--exclude-libs,ALL)
# See core/standard_streams.c.
target_link_options(flitwise_python PRIVATE LINKER:--wrap=stdin,--wrap=stderr)

if(SKBUILD)
  install(TARGETS flitwise_python DESTINATION flitwise)
  install(TARGETS flitwise_command DESTINATION ${SKBUILD_SCRIPTS_DIR})
endif()
