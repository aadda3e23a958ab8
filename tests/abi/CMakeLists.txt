# What keeps a program that was built against one release working with the next.
set(header ${PROJECT_SOURCE_DIR}/lib/include/flitwise/model.h)
add_script_test(abi_symbols check_symbols.sh ${header} $<TARGET_FILE:flitwise>
                $<TARGET_FILE:flitwise_static>)
add_script_test(abi_layouts check_layouts.sh ${header})
add_script_test(abi_padding check_padding.sh ${header})

add_executable(old_program old_program.c)
set_target_properties(old_program PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_link_libraries(old_program PRIVATE flitwise)
add_test(NAME abi_old_program COMMAND old_program)
