cmake_minimum_required(VERSION 3.20)
project(flitwise VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Predicts the time of collective communication on accelerator clusters")

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(top_level ON)
else()
  set(top_level OFF)
endif()

option(FLITWISE_COMMANDS "Build the commands" ${top_level})
option(FLITWISE_TESTS "Build the tests, benchmarks and examples" ${top_level})
option(FLITWISE_WERROR "Treat warnings as errors" OFF)
set(FLITWISE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(top_level AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_definitions(_XOPEN_SOURCE=700)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes
                    -Wformat=2 -Wvla)
if(FLITWISE_WERROR)
  add_compile_options(-Werror)
endif()
if(FLITWISE_SANITIZE)
  add_compile_options(-fsanitize=${FLITWISE_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer -g)
  add_link_options(-fsanitize=${FLITWISE_SANITIZE})
endif()

include(GNUInstallDirs)
find_package(PkgConfig REQUIRED)

add_subdirectory(lib)
if(FLITWISE_COMMANDS)
  add_subdirectory(cli)
  add_subdirectory(calibrate)
endif()
if(FLITWISE_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(benchmarks)
endif()
