find_package(Boost 1.74 REQUIRED CONFIG)
find_package(CLI11 2.1 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus 3.3 REQUIRED)

codonbayes_layer(apps
  FOLDERS batch fit options paml run
  PUBLIC codonbayes::input codonbayes::mcmc codonbayes::fit codonbayes::store codonbayes::summary codonbayes::models
         codonbayes::numeric codonbayes::report
  PRIVATE codonbayes::blocks Boost::headers CLI11::CLI11 nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
# For "apps/NAME.hpp", and what those headers include.
target_include_directories(codonbayes_apps INTERFACE ${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(codonbayes_apps PUBLIC CODONBAYES_VERSION="${PROJECT_VERSION}")

add_executable(codonbayes main/codonbayes.cpp)
add_executable(codonbayes-summarize main/summarize.cpp)
target_link_libraries(codonbayes PRIVATE codonbayes::apps)
target_link_libraries(codonbayes-summarize PRIVATE codonbayes::apps)
add_subdirectory(bayescode)

# The executables find the supplied files relative to themselves, so an installation can be moved. Links give the build
# tree the same layout.
file(RELATIVE_PATH data_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/codonbayes)
set_source_files_properties(options/settings_file.cpp PROPERTIES
  COMPILE_DEFINITIONS CODONBAYES_DATA_FROM_BIN="${data_from_bin}")
cmake_path(ABSOLUTE_PATH data_from_bin BASE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} NORMALIZE OUTPUT_VARIABLE links)
cmake_path(IS_PREFIX PROJECT_BINARY_DIR ${links} inside_build_tree)
if(inside_build_tree)
  file(MAKE_DIRECTORY ${links})
  foreach(folder configs examples scripts)
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${links}/${folder} SYMBOLIC)
  endforeach()
endif()
