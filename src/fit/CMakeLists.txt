find_path(NLOPT_INCLUDE_DIR nlopt.h REQUIRED)
find_library(NLOPT_LIBRARY nlopt REQUIRED)

codonbayes_layer(fit PUBLIC codonbayes::core PRIVATE codonbayes::numeric ${NLOPT_LIBRARY})
target_include_directories(codonbayes_fit SYSTEM PRIVATE ${NLOPT_INCLUDE_DIR})
