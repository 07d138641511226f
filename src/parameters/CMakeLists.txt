codonbayes_layer(parameters PUBLIC codonbayes::core codonbayes::phylo)
