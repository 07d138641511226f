# codonbayes_layer(NAME [PUBLIC libraries...] [PRIVATE libraries...])
# Makes the library codonbayes::NAME from every source file in the current folder.
function(codonbayes_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "PUBLIC;PRIVATE")
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  foreach(source IN LISTS sources)
    # A vector kernel includes itself once for each target, so a unity build must leave it alone.
    file(STRINGS ${source} includes_itself REGEX "include <hwy/foreach_target.h>")
    if(includes_itself)
      set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    endif()
  endforeach()
  add_library(codonbayes_${name} STATIC ${sources})
  add_library(codonbayes::${name} ALIAS codonbayes_${name})
  target_include_directories(codonbayes_${name} PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(codonbayes_${name} PUBLIC ${layer_PUBLIC} PRIVATE ${layer_PRIVATE} fmt::fmt)
endfunction()

# codonbayes_tests(NAME libraries...)
# Makes the executable NAME_tests from every source file in the current folder.
function(codonbayes_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  target_include_directories(${name}_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(${name}_tests PRIVATE CODONBAYES_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_compile_options(${name}_tests PRIVATE -O1)  # Quicker to compile; the work is in the libraries.
  target_link_libraries(${name}_tests PRIVATE ${ARGN} fmt::fmt GTest::gmock GTest::gtest_main)
  gtest_discover_tests(${name}_tests DISCOVERY_TIMEOUT 60 PROPERTIES LABELS ${name})
endfunction()
