pkg_check_modules(GSL REQUIRED IMPORTED_TARGET GLOBAL gsl)
find_package(Threads REQUIRED)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)

# Everything but main(), so that tests and fuzzers can link it.
file(GLOB sources CONFIGURE_DEPENDS
     check/*.c common/*.c fit/*.c import/*.c refit/*.c run/*.c topology/*.c)
add_library(calibrate_core STATIC ${sources})
# "common/NAME.h" is found here or in cli/, so the two folders share no file name.
target_include_directories(calibrate_core PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(calibrate_core PUBLIC flitwise_report
                                     PRIVATE PkgConfig::GSL PkgConfig::YAML
                                             Threads::Threads ${CMAKE_DL_LIBS})
include(probes/probes.cmake)

add_executable(calibrate main.c)
target_link_libraries(calibrate PRIVATE calibrate_core)
