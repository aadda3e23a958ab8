# An outside project, which check_install.sh builds against the installed library.
cmake_minimum_required(VERSION 3.20)
project(consumer CXX)
find_package(flitwise REQUIRED)
add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE flitwise::flitwise)
