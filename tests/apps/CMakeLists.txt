codonbayes_tests(apps codonbayes::apps)
add_dependencies(apps_tests codonbayes codonbayes-summarize codonbayes-bayescode)
target_compile_definitions(apps_tests PRIVATE CODONBAYES_BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")

add_library(faults MODULE faults/faults.cpp)
target_link_libraries(faults PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(faults PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
add_dependencies(apps_tests faults)
