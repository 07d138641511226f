find_package(Eigen3 REQUIRED NO_MODULE)
find_package(rapidcheck REQUIRED)
find_package(ZLIB REQUIRED)
codonbayes_tests(input codonbayes::input Eigen3::Eigen rapidcheck ZLIB::ZLIB)
