find_package(Boost 1.74 REQUIRED CONFIG)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)

codonbayes_layer(diagnostics PUBLIC codonbayes::core PRIVATE codonbayes::numeric Boost::headers Eigen3::Eigen)
