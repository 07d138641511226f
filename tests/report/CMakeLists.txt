find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

# One test, so that the browser starts once. It runs whole commands, hence its second label.
add_test(NAME Report.InChromium
         COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/report_test.py ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
set_tests_properties(Report.InChromium PROPERTIES LABELS "report;apps" TIMEOUT 300)
