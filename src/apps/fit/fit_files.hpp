#pragma once

#include "codonbayes/data/dataset.hpp"
#include "codonbayes/fit/fit.hpp"
#include "codonbayes/summary/folder.hpp"

namespace codonbayes {

/// What only some fits have in their folder: ages and a dated tree, the trees of partitions, an estimated matrix.
void add_model_files(const Fit& fit, const Dataset& data, Files& files);

}  // namespace codonbayes
