find_package(Boost REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)

codonbayes_layer(diagnostics PUBLIC codonbayes::core PRIVATE Boost::headers Eigen3::Eigen)
