# What the manual shows is run as it stands, and scripts/refresh_manual brings it up to date.
# tests/python and tests/pytorch run its Python.
function(check_pages script)
  foreach(page ${ARGN})
    get_filename_component(stem ${page} NAME_WE)
    add_script_test(manual_${script}_${stem} ${script}.sh ${PROJECT_SOURCE_DIR}/${page}
                    ${PROJECT_BINARY_DIR})
    set_property(TEST manual_${script}_${stem} APPEND PROPERTY ENVIRONMENT
                 SANITIZED=${FLITWISE_SANITIZE})
  endforeach()
endfunction()

set(readme ${PROJECT_SOURCE_DIR}/README.md)
file(GLOB_RECURSE pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md)
file(GLOB guides CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/guides/*.md)
add_script_test(manual_links check_links.sh ${readme} ${pages})
add_script_test(manual_headline check_headline.sh ${readme} ${PROJECT_SOURCE_DIR}/docs/accuracy.md)
add_script_test(manual_words count_words.sh 26000 ${readme} ${pages})
add_script_test(manual_words_README count_words.sh 800 ${readme})
foreach(guide ${guides})
  get_filename_component(stem ${guide} NAME_WE)
  add_script_test(manual_words_${stem} count_words.sh 700 ${guide})
endforeach()

check_pages(open_yaml docs/database.md)
check_pages(check_worked_example docs/model.md)
check_pages(run_commands docs/model.md docs/formats.md docs/planning.md docs/serving.md)
check_pages(run_commands docs/guides/train.md docs/guides/serve.md docs/guides/compare.md
            docs/guides/cost-model.md)
if(TARGET calibrate)
  check_pages(run_commands README.md docs/commands.md docs/calibrating.md docs/importing.md
              docs/guides/check.md docs/guides/calibrate.md)
endif()
if(FLITWISE_SANITIZE)
  return() # what follows runs programs that were not built for it
endif()
check_pages(run_c docs/api.md)
if(TARGET calibrate AND OPEN_MPIRUN)
  set_property(TEST manual_run_commands_calibrate APPEND PROPERTY ENVIRONMENT MPIRUN=${OPEN_MPIRUN})
  set_property(TEST manual_run_commands_calibrate PROPERTY RUN_SERIAL ON)
endif()
