codonbayes_tests(summary codonbayes::summary codonbayes::diagnostics codonbayes::input codonbayes::numeric)

# These run whole commands, hence their second label.
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
foreach(library arviz coda)
  add_test(NAME Examples.${library}
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/examples_test.py ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${library})
  set_tests_properties(Examples.${library} PROPERTIES LABELS "summary;apps" SKIP_RETURN_CODE 77)
endforeach()
