if(TARGET calibrate)
  add_executable(benchmark_fit ${CMAKE_CURRENT_LIST_DIR}/fit.c)
  target_link_libraries(benchmark_fit PRIVATE calibrate_core m)
endif()
