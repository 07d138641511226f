# What the build needs, for a user without root. See docs/install.md.
name: codonbayes
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cli11=2.7
  - cmake>=3.25
  - d3=5
  - eigen=3.4
  - fmt=12
  - gcc_linux-64=13
  - gxx_linux-64=13
  - hdf5=1.14
  - libboost-devel=1.91
  - libhwy=1.4
  - ninja
  - nlohmann_json=3
  - tclap=1.2
  - tomlplusplus=3.3
  - zlib
