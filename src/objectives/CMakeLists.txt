find_package(Eigen3 3.4 REQUIRED NO_MODULE)

codonbayes_layer(objectives PUBLIC codonbayes::parameters PRIVATE codonbayes::blocks Eigen3::Eigen)
