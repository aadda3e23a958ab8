pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)
find_path(CSV_INCLUDE_DIR csv.h REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS csv/*.c support/*.c systems/*.c timings/*.c)
add_library(flitwise_measure STATIC ${sources} ../lib/error.c)
set_target_properties(flitwise_measure PROPERTIES POSITION_INDEPENDENT_CODE ON
                                                  C_VISIBILITY_PRESET hidden)
# Its headers are included as "measure/timings/score.h".
target_include_directories(flitwise_measure PUBLIC ${PROJECT_SOURCE_DIR} PRIVATE ${CSV_INCLUDE_DIR})
target_link_libraries(flitwise_measure PUBLIC flitwise_static PkgConfig::JANSSON m
                                       PRIVATE ${CSV_LIBRARY})

# Only `calibrate` and Python read logs and topologies, so a build without them needs no Expat.
if(FLITWISE_CALIBRATE OR FLITWISE_PYTHON)
  pkg_check_modules(EXPAT REQUIRED IMPORTED_TARGET GLOBAL expat)
  file(GLOB sources CONFIGURE_DEPENDS check/*.c import/*.c text/*.c topology/*.c)
  target_sources(flitwise_measure PRIVATE ${sources})
  target_link_libraries(flitwise_measure PRIVATE PkgConfig::EXPAT)
endif()
