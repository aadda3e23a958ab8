# An outside project. It uses the installed library, or else fetches one from FLITWISE_URL.
cmake_minimum_required(VERSION 3.20)
project(consumer C CXX)

if(FLITWISE_URL)
  include(FetchContent)
  FetchContent_Declare(flitwise GIT_REPOSITORY ${FLITWISE_URL} GIT_TAG main)
  FetchContent_MakeAvailable(flitwise)
else()
  find_package(flitwise 0.1 REQUIRED)
endif()

add_executable(from_c predict.c)
add_executable(from_c_static predict.c)
add_executable(from_cpp main.cpp)
target_link_libraries(from_c PRIVATE flitwise::flitwise)
target_link_libraries(from_c_static PRIVATE flitwise::flitwise_static)
target_link_libraries(from_cpp PRIVATE flitwise::flitwise)
