pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)

set(hwdb ${PROJECT_SOURCE_DIR}/hwdb)
set(embed_script ${CMAKE_CURRENT_SOURCE_DIR}/database/embed_hwdb.cmake)
file(GLOB hwdb_files CONFIGURE_DEPENDS ${hwdb}/*/*.yaml)
add_custom_command(
  OUTPUT stock_files.c
  COMMAND ${CMAKE_COMMAND} -DHWDB=${hwdb} -DOUTPUT=stock_files.c -P ${embed_script}
  DEPENDS ${hwdb_files} ${embed_script}
  COMMENT "Embedding the hardware database")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c ${PROJECT_SOURCE_DIR}/models/*.c)
set(hot_path ${PROJECT_SOURCE_DIR}/models/collective/hot_path.c)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${hot_path})
file(STRINGS ${hot_path} included_sources REGEX "^#include")
list(TRANSFORM included_sources REPLACE "#include \"(.*)\"" "${PROJECT_SOURCE_DIR}/\\1")
list(REMOVE_ITEM sources ${included_sources})
add_library(flitwise_objects OBJECT ${sources} stock_files.c)
set_target_properties(flitwise_objects PROPERTIES POSITION_INDEPENDENT_CODE ON
                                                  C_VISIBILITY_PRESET hidden)
target_include_directories(flitwise_objects PRIVATE include . ${PROJECT_SOURCE_DIR})
target_compile_options(flitwise_objects PRIVATE -fno-math-errno -fno-trapping-math)
target_link_libraries(flitwise_objects PRIVATE PkgConfig::YAML)

# Linking the objects into one first lets their internal names be made local, so that the static
# library too defines nothing but model_ symbols.
set(merged ${CMAKE_CURRENT_BINARY_DIR}/flitwise.o)
add_custom_command(
  OUTPUT ${merged}
  COMMAND ${CMAKE_LINKER} -r -o ${merged} $<TARGET_OBJECTS:flitwise_objects>
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${merged}
  DEPENDS flitwise_objects $<TARGET_OBJECTS:flitwise_objects>
  COMMAND_EXPAND_LISTS)

add_library(flitwise SHARED $<TARGET_OBJECTS:flitwise_objects>)
add_library(flitwise_static STATIC ${merged})
add_library(flitwise::flitwise ALIAS flitwise)
add_library(flitwise::flitwise_static ALIAS flitwise_static)
set(version_script ${CMAKE_CURRENT_SOURCE_DIR}/flitwise.map)
set_target_properties(flitwise PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
                                          LINK_DEPENDS ${version_script})
target_link_options(flitwise PRIVATE "LINKER:--version-script=${version_script}"
                                     LINKER:--no-undefined-version)
set_target_properties(flitwise_static PROPERTIES OUTPUT_NAME flitwise LINKER_LANGUAGE C)
foreach(library flitwise flitwise_static)
  target_include_directories(${library} PUBLIC
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${library} PRIVATE "$<BUILD_INTERFACE:${YAML_LINK_LIBRARIES}>"
                                           $<INSTALL_INTERFACE:yaml> m)
endforeach()
