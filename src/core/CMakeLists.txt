codonbayes_layer(core)
