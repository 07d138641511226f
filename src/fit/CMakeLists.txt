find_package(Eigen3 3.4 REQUIRED NO_MODULE)

codonbayes_layer(fit PUBLIC codonbayes::core PRIVATE codonbayes::numeric Eigen3::Eigen)
