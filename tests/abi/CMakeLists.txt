# What keeps a program that was built against one release working with the next.
set(header ${PROJECT_SOURCE_DIR}/lib/include/flitwise/model.h)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
add_script_test(abi_symbols check_symbols.sh ${header} $<TARGET_FILE:flitwise>
                $<TARGET_FILE:flitwise_static>)
add_script_test(abi_layouts check_layouts.sh ${header})
add_script_test(abi_padding check_padding.sh ${header})

add_executable(old_program old_program.c)
target_link_libraries(old_program PRIVATE flitwise)
add_test(NAME abi_old_program COMMAND old_program)

# The caller is linked against a library without symbol versions, as 0.1 was, and run on the real one.
add_library(unversioned SHARED $<TARGET_OBJECTS:flitwise_objects>)
set_target_properties(unversioned PROPERTIES OUTPUT_NAME flitwise SOVERSION 0
                                             LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
get_target_property(libraries flitwise LINK_LIBRARIES)
target_link_libraries(unversioned PRIVATE ${libraries})
add_executable(released_caller released_caller.c)
set_target_properties(released_caller PROPERTIES SKIP_BUILD_RPATH ON)
target_include_directories(released_caller PRIVATE released/0.1)
target_link_libraries(released_caller PRIVATE unversioned)
add_script_test(abi_released_caller check_released_caller.sh $<TARGET_FILE:released_caller>
                $<TARGET_FILE_DIR:flitwise>)

if(TARGET flitwise_command)
  add_script_test(abi_migration check_migration.sh $<TARGET_FILE:flitwise_command>)
endif()

if(TARGET calibrate)
  add_executable(print_parameters print_parameters.c)
  target_link_libraries(print_parameters PRIVATE flitwise m)
  add_script_test(abi_released_files check_released_files.sh $<TARGET_FILE:print_parameters>
                  $<TARGET_FILE:flitwise_command> $<TARGET_FILE:calibrate>)
endif()
