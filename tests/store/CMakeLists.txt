find_package(HDF5 REQUIRED COMPONENTS C HL)

codonbayes_tests(store codonbayes::store codonbayes::mcmc codonbayes::numeric hdf5::hdf5 hdf5::hdf5_hl)
