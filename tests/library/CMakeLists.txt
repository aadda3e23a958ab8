add_library(flitwise_test_library STATIC harness.c trial.c)
target_link_libraries(flitwise_test_library PUBLIC flitwise_test_main)

foreach(name properties groups)
  flitwise_add_suite(library_${name} SOURCES test_${name}.c LIBRARIES flitwise_test_library)
endforeach()
