find_package(HDF5 1.10.7 REQUIRED COMPONENTS C HL)
find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)

codonbayes_layer(store
  PUBLIC codonbayes::core
  PRIVATE codonbayes::numeric hdf5::hdf5_hl hdf5::hdf5 nlohmann_json::nlohmann_json ZLIB::ZLIB)
