#pragma once

#include "codonbayes/data/dataset.hpp"
#include "codonbayes/summary/folder.hpp"
#include "codonbayes/summary/verdict.hpp"

// The tables that the report draws from, besides those of the folder.

namespace codonbayes {

/// `traces.tsv` and `ranks.tsv`, for the monitored scalars, the headline quantities and the worst of `verdict.failing`;
/// and `agreement.tsv`, if the verdict covers profiles.
[[nodiscard]] Files chain_tables(const Posterior& posterior, const Verdict& verdict);

/// `variables.tsv`, `tree.tsv`, `residues.tsv` and, for a model with a matrix of mutation, `mutation.tsv` and `gc.tsv`.
[[nodiscard]] Files model_tables(const Posterior& posterior, const Dataset& data);

/// A row for each node, in the order of `nodes.tsv`.
[[nodiscard]] std::string topology_table(const Tree& tree);

}  // namespace codonbayes
