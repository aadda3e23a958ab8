add_script_test(soft_roce_planted run_guest.sh ${PROJECT_BINARY_DIR} planted.sh counted)
add_script_test(soft_roce_faults run_guest.sh ${PROJECT_BINARY_DIR} faults.sh real)
set_tests_properties(soft_roce_planted soft_roce_faults PROPERTIES LABELS roce)
