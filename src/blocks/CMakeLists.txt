find_package(Eigen3 3.4 REQUIRED NO_MODULE)

codonbayes_layer(blocks
  FOLDERS ages dated dating omega_family predictors profiles site_omegas
  PUBLIC codonbayes::parameters
  PRIVATE codonbayes::simd Eigen3::Eigen)
