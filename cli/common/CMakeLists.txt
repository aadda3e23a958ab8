pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)
find_path(CSV_INCLUDE_DIR csv.h REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)

add_library(flitwise_cli_common STATIC
  aligned_table.c allocate.c csv_numbers.c csv_reader.c csv_writer.c errors.c json_values.c
  measurement.c measurement_columns.c measurement_reader.c names.c options.c program.c
  query_fields.c score.c systems.c table.c units.c whole_output.c words.c)
# Its headers are included as "common/table.h".
target_include_directories(flitwise_cli_common PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..
                                               PRIVATE ${CSV_INCLUDE_DIR})
target_link_libraries(flitwise_cli_common PUBLIC flitwise_static PkgConfig::JANSSON m
                                          PRIVATE ${CSV_LIBRARY})
