find_package(Boost 1.74 REQUIRED CONFIG)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(hwy 1.0 REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

# Highway as the kernels use it. They keep vectors in arrays, which rules out targets of unknown width; the other
# targets left out add build time and no speed.
add_library(codonbayes_simd INTERFACE)
add_library(codonbayes::simd ALIAS codonbayes_simd)
target_link_libraries(codonbayes_simd INTERFACE hwy::hwy)
set(left_out HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV|HWY_SSSE3|HWY_AVX3_DL)
if(hwy_VERSION VERSION_GREATER 1.0.3)
  string(APPEND left_out "|(HWY_AVX3-1)")  # The bits of all its later variants.
endif()
target_compile_definitions(codonbayes_simd INTERFACE "HWY_DISABLED_TARGETS=(${left_out})")

codonbayes_layer(numeric PUBLIC Boost::headers PRIVATE codonbayes::simd Eigen3::Eigen OpenMP::OpenMP_CXX)
