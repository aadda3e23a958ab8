file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(flitwise_cli_common STATIC ${sources})
# Its headers are included as "common/table.h".
target_include_directories(flitwise_cli_common PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(flitwise_cli_common PUBLIC flitwise_measure)
