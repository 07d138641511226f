set(lower_layers)
foreach(lower IN ITEMS numeric core diagnostics data input mcmc store summary models)
  if(TARGET codonbayes::${lower})
    list(APPEND lower_layers codonbayes::${lower})
  endif()
endforeach()

codonbayes_layer(apps PUBLIC ${lower_layers})
target_include_directories(codonbayes_apps INTERFACE ${PROJECT_SOURCE_DIR}/src)  # Tests include "apps/NAME.hpp".
target_compile_definitions(codonbayes_apps PUBLIC CODONBAYES_VERSION="${PROJECT_VERSION}")
