find_package(Boost 1.74 REQUIRED CONFIG)

codonbayes_layer(summary PUBLIC codonbayes::core codonbayes::data
                 PRIVATE codonbayes::numeric codonbayes::diagnostics codonbayes::input Boost::headers)
