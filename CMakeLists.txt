cmake_minimum_required(VERSION 3.25)
project(CodonBayes VERSION 0.2.0 LANGUAGES C CXX)  # C is for FindHDF5.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(BUILD_TESTING "Build the tests" ON)
option(CODONBAYES_WERROR "Treat warnings as errors" OFF)
option(CODONBAYES_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_compile_options(-Wall -Wextra -Wshadow -fno-math-errno)
if(CODONBAYES_WERROR)
  add_compile_options(-Werror)
endif()
if(CODONBAYES_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

include(GNUInstallDirs)
include(cmake/layers.cmake)
find_package(fmt REQUIRED)
if(fmt_VERSION VERSION_GREATER_EQUAL 11)  # It moved fmt::format and fmt::join out of the headers that had them.
  target_compile_options(fmt::fmt INTERFACE "SHELL:-include fmt/ranges.h")
endif()

# Each layer links only to those before it.
set(CODONBAYES_LAYERS numeric core diagnostics data input process phylo parameters blocks objectives mcmc fit store summary
  report models apps)
foreach(layer IN LISTS CODONBAYES_LAYERS)
  if(layer STREQUAL models AND EXISTS ${PROJECT_SOURCE_DIR}/models/CMakeLists.txt)
    add_subdirectory(models)
  elseif(EXISTS ${PROJECT_SOURCE_DIR}/src/${layer}/CMakeLists.txt)
    add_subdirectory(src/${layer})
  endif()
endforeach()

include(cmake/install.cmake)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
add_subdirectory(bench/reading EXCLUDE_FROM_ALL)
add_subdirectory(bench/calibration EXCLUDE_FROM_ALL)
