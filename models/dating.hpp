#pragma once

#include <functional>

#include "codonbayes/models/model.hpp"
#include "codonbayes/parameters/sequence_model.hpp"

namespace codonbayes {

/// Lets a model of nucleotides or amino acids date a tree, and simulate on a dated one.
void add_dating(Model& model, const std::function<SequenceModel(const Analysis&)>& bind);

}  // namespace codonbayes
