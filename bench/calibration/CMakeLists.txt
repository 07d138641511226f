find_package(Boost 1.74 REQUIRED CONFIG)

add_executable(bench-calibration main.cpp reliability.cpp replicate.cpp uniformity.cpp)
target_link_libraries(bench-calibration PRIVATE codonbayes::apps Boost::headers fmt::fmt)
