# A project of its own, because it needs Clang and instruments every source file. docs/input.md says how to run it.
cmake_minimum_required(VERSION 3.25)
project(CodonBayesFuzzers LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(ZLIB_USE_STATIC_LIBS ON)
find_package(Boost REQUIRED)
find_package(fmt REQUIRED)
find_package(ZLIB REQUIRED)

add_compile_options(-O1 -gline-tables-only -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all
                    -D_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=fuzzer,address,undefined -static-libgcc -static-libstdc++)

set(root ${PROJECT_SOURCE_DIR}/../..)
file(GLOB sources CONFIGURE_DEPENDS ${root}/src/data/*.cpp ${root}/src/input/*.cpp)
add_library(readers STATIC ${sources} ${root}/src/core/error.cpp harness.cpp)
target_include_directories(readers PUBLIC ${root}/include)
target_link_libraries(readers PRIVATE Boost::headers fmt::fmt-header-only ZLIB::ZLIB)

foreach(parser fasta phylip nexus clustal newick nexus_tree profiles traits calibrations residues partitions matrix
               text_file)
  add_executable(fuzz-${parser} entry.cpp)
  target_compile_definitions(fuzz-${parser} PRIVATE FUZZED_PARSER=${parser})
  target_link_libraries(fuzz-${parser} PRIVATE readers)
endforeach()
