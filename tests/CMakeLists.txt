find_package(GTest REQUIRED)
include(GoogleTest)

add_subdirectory(support)
foreach(layer IN LISTS CODONBAYES_LAYERS)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${layer}/CMakeLists.txt)
    add_subdirectory(${layer})
  endif()
endforeach()
