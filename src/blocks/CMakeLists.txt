find_package(Eigen3 3.4 REQUIRED NO_MODULE)

codonbayes_layer(blocks PUBLIC codonbayes::core codonbayes::phylo PRIVATE codonbayes::simd Eigen3::Eigen)
