add_subdirectory(common)
add_subdirectory(report)

file(GLOB sources CONFIGURE_DEPENDS entries/*.c plan/*.c predict/*.c ranking/*.c request/*.c
     serve/*.c validate/*.c)
add_executable(flitwise_command main.c ${sources})
set_target_properties(flitwise_command PROPERTIES OUTPUT_NAME flitwise)
target_link_libraries(flitwise_command PRIVATE flitwise_report)
