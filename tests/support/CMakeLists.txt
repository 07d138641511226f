find_package(Eigen3 3.4 REQUIRED NO_MODULE)

add_library(test_support STATIC dense_reference.cpp)
target_link_libraries(test_support PUBLIC codonbayes::data codonbayes::simd PRIVATE Eigen3::Eigen)
