find_package(OpenMP REQUIRED COMPONENTS CXX)

codonbayes_layer(numeric PRIVATE OpenMP::OpenMP_CXX)
