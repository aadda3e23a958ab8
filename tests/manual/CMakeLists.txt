# What the manual shows is run as it stands. tests/python does the same for its Python.
function(check_pages script)
  foreach(page ${ARGN})
    get_filename_component(stem ${page} NAME_WE)
    add_script_test(manual_${script}_${stem} ${script}.sh ${PROJECT_SOURCE_DIR}/${page}
                    ${PROJECT_BINARY_DIR})
  endforeach()
endfunction()

check_pages(open_yaml docs/database.md)
check_pages(check_chart docs/bandwidth.svg)
check_pages(run_commands docs/commands.md docs/planning.md docs/serving.md)
if(TARGET calibrate)
  check_pages(run_commands README.md docs/calibrating.md docs/importing.md)
endif()
if(FLITWISE_SANITIZE)
  return() # what follows runs programs that were not built for it
endif()
check_pages(run_c README.md docs/api.md docs/planning.md)
if(TARGET calibrate AND OPEN_MPIRUN)
  set_property(TEST manual_run_commands_README APPEND PROPERTY ENVIRONMENT MPIRUN=${OPEN_MPIRUN})
  set_property(TEST manual_run_commands_README PROPERTY RUN_SERIAL ON)
endif()
