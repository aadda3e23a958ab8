file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(flitwise_report STATIC ${sources})
target_link_libraries(flitwise_report PUBLIC flitwise_cli_common)
