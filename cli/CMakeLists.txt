add_subdirectory(common)
add_subdirectory(report)

add_executable(flitwise_command
  answer.c batch.c batch_output.c entry.c entry_page.c explain.c list.c main.c predict.c
  predict_flags.c predict_page.c prediction_tables.c question.c rank_list.c rate_steps.c
  row_predictor.c show.c traffic_matrix.c validate.c validation_output.c)
target_sources(flitwise_command PRIVATE
  plan.c plan_cases.c plan_flags.c plan_page.c plan_result.c plan_tables.c)
set_target_properties(flitwise_command PROPERTIES OUTPUT_NAME flitwise)
target_link_libraries(flitwise_command PRIVATE flitwise_report)
