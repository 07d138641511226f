# Libraries from an environment or a cluster's modules are found without it being loaded.
set_target_properties(codonbayes codonbayes-summarize PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS codonbayes codonbayes-summarize)

# The commands with BayesCode's names stay out of bin/, where they could hide BayesCode's own.
set(bayescode_dir ${CMAKE_INSTALL_LIBEXECDIR}/codonbayes/bayescode)
set_target_properties(codonbayes-bayescode PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS codonbayes-bayescode DESTINATION ${bayescode_dir})
get_target_property(links codonbayes-bayescode LINKED_NAMES)
list(TRANSFORM links PREPEND ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/)
install(FILES ${links} DESTINATION ${bayescode_dir})

set(data_dir ${CMAKE_INSTALL_DATADIR}/codonbayes)
install(DIRECTORY configs examples DESTINATION ${data_dir})
install(PROGRAMS scripts/slurm_array.sh DESTINATION ${data_dir}/scripts)
install(FILES scripts/Snakefile scripts/example_arviz.py scripts/example_coda.R DESTINATION ${data_dir}/scripts)

set(doc_dir ${CMAKE_INSTALL_DATAROOTDIR}/doc/codonbayes)
install(DIRECTORY docs DESTINATION ${doc_dir})
install(FILES README.md CHANGELOG.md LICENSE ${PROJECT_BINARY_DIR}/D3-LICENSES DESTINATION ${doc_dir})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME codonbayes)
set(CPACK_PACKAGE_CONTACT "The CodonBayes project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "infer selection from a codon alignment and a tree")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Bayesian mutation-selection models, and tests of positive selection.")
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_STRIP_FILES ON)
include(CPack)
