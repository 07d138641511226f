codonbayes_tests(diagnostics codonbayes::diagnostics)
