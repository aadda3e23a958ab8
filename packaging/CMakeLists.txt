# What `cmake --install` and CPack put on a machine.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/flitwise)
file(RELATIVE_PATH prefix_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_PREFIX})
configure_file(flitwise.pc.in flitwise.pc @ONLY)
# A program keeps working with every later release.
write_basic_package_version_file(flitwise-config-version.cmake COMPATIBILITY AnyNewerVersion)

install(TARGETS flitwise flitwise_static EXPORT flitwise)
install(EXPORT flitwise NAMESPACE flitwise:: FILE flitwise-config.cmake DESTINATION ${package_folder})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/flitwise-config-version.cmake DESTINATION ${package_folder})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/flitwise.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/lib/include/ TYPE INCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/hwdb DESTINATION ${CMAKE_INSTALL_DATADIR}/flitwise)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples TYPE DOC
        USE_SOURCE_PERMISSIONS PATTERN CMakeLists.txt EXCLUDE PATTERN __pycache__ EXCLUDE)

function(install_command target name)
  if(NOT TARGET ${target})
    return()
  endif()
  install(TARGETS ${target})
  install(FILES completion.bash RENAME ${name}
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  if(CMAKE_CROSSCOMPILING OR FLITWISE_SANITIZE)
    return() # the man page comes from running the command
  endif()
  set(script ${CMAKE_CURRENT_SOURCE_DIR}/man_page.cmake)
  add_custom_command(
    OUTPUT ${name}.1
    COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:${target}> -DOUTPUT=${name}.1 -P ${script}
    DEPENDS ${target} ${script})
  add_custom_target(${name}_man_page ALL DEPENDS ${name}.1)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endfunction()

install_command(flitwise_command flitwise)
install_command(calibrate calibrate)

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The Flitwise maintainers")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "The C library with its hardware database, and the flitwise and calibrate commands.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS libyaml-dev) # to link the static library
set(CPACK_OUTPUT_CONFIG_FILE ${PROJECT_BINARY_DIR}/CPackConfig.cmake)
include(CPack)
