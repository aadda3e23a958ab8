add_subdirectory(common)
add_subdirectory(report)

add_executable(flitwise_command main.c
  entries/entry.c entries/entry_page.c entries/list.c entries/show.c

  plan/plan.c plan/plan_cases.c plan/plan_flags.c plan/plan_page.c plan/plan_result.c
  plan/plan_rows.c plan/plan_tables.c

  predict/answer.c predict/batch.c predict/batch_output.c predict/explain.c predict/predict.c
  predict/predict_flags.c predict/predict_page.c predict/prediction_tables.c predict/question.c
  predict/rank_list.c predict/rate_steps.c predict/row_predictor.c predict/traffic_matrix.c

  validate/validate.c validate/validation_output.c)
set_target_properties(flitwise_command PROPERTIES OUTPUT_NAME flitwise)
target_link_libraries(flitwise_command PRIVATE flitwise_report)
