codonbayes_tests(apps codonbayes::apps)
add_dependencies(apps_tests codonbayes codonbayes-summarize)
target_compile_definitions(apps_tests PRIVATE CODONBAYES_BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
