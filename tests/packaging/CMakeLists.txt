# The packages that take minutes to build are tried by check_packages.sh, which .ci/run calls.
if(FLITWISE_INSTALL AND TARGET calibrate)
  add_script_test(installed_tree check_install.sh ${PROJECT_BINARY_DIR} ${FLITWISE_SANITIZE})
endif()
