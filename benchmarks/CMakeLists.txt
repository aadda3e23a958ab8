file(GLOB benchmark_rules CONFIGURE_DEPENDS *.cmake)
foreach(rules IN LISTS benchmark_rules)
  include(${rules})
endforeach()
