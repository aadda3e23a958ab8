foreach(name predict bucket_size plan)
  add_executable(example_${name} ${name}.c)
  set_target_properties(example_${name} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(example_${name} PRIVATE flitwise::flitwise)
endforeach()
