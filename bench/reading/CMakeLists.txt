add_executable(bench-reading reading.cpp)
target_link_libraries(bench-reading PRIVATE codonbayes::input fmt::fmt)
