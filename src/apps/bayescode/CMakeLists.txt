find_path(TCLAP_INCLUDE_DIR tclap/CmdLine.h REQUIRED)

codonbayes_layer(bayescode PUBLIC codonbayes::apps PRIVATE Boost::headers)
target_include_directories(codonbayes_bayescode SYSTEM PRIVATE ${TCLAP_INCLUDE_DIR})

# The priors are compiled in, because pipelines copy these programs into their own folders.
set(priors_file ${PROJECT_SOURCE_DIR}/configs/bayescode.toml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${priors_file})
file(READ ${priors_file} priors)
file(CONFIGURE OUTPUT bayescode_priors.inc CONTENT "R\"toml(@priors@)toml\"" @ONLY)
target_include_directories(codonbayes_bayescode PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# One executable, which acts by the name that it is called by.
add_executable(codonbayes-bayescode ../main/bayescode.cpp)
target_link_libraries(codonbayes-bayescode PRIVATE codonbayes::bayescode)
set(names mutselomega readmutselomega nodemutsel readnodemutsel nodeomega readnodeomega)
set_target_properties(codonbayes-bayescode PROPERTIES LINKED_NAMES "${names}")
foreach(name IN LISTS names)
  add_custom_command(TARGET codonbayes-bayescode POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E create_symlink codonbayes-bayescode ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name})
endforeach()
