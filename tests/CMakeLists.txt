find_package(GTest REQUIRED)
include(GoogleTest)

add_custom_target(unit_tests)  # All but those of whole commands.
add_subdirectory(support)
foreach(layer IN LISTS CODONBAYES_LAYERS)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${layer}/CMakeLists.txt)
    add_subdirectory(${layer})
    if(TARGET ${layer}_tests AND NOT layer STREQUAL apps)
      add_dependencies(unit_tests ${layer}_tests)
    endif()
  endif()
endforeach()
