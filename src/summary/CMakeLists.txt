find_package(Boost 1.74 REQUIRED CONFIG)

codonbayes_layer(summary PUBLIC codonbayes::core codonbayes::data codonbayes::diagnostics
                 PRIVATE codonbayes::numeric codonbayes::input codonbayes::process Boost::headers)
