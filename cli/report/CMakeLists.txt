add_library(flitwise_report STATIC
  algorithm_strip.c axis.c bar_chart.c curve_book.c curve_sections.c html.c legend.c page.c
  size_chart.c svg.c tier_chart.c)
target_link_libraries(flitwise_report PUBLIC flitwise_cli_common)
