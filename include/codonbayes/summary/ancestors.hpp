#pragma once

#include <span>

#include "codonbayes/core/fitted_sites.hpp"
#include "codonbayes/data/dataset.hpp"
#include "codonbayes/data/reference.hpp"
#include "codonbayes/summary/folder.hpp"

namespace codonbayes {

/// `ancestors.tsv`, `ancestors.fasta`, `ancestors.nwk` and, for codons, `ancestors_protein.fasta`, in any alphabet.
/// `probabilities` go by site, then by inner node of `tree`, then by state; each node has 64, 20 or 4 places. The tips
/// of `tree` know their taxa. It finds spare threads through `parallel_for`.
[[nodiscard]] Files ancestor_files(const Tree& tree, const Alignment& alignment, const GeneticCode& code,
                                   std::span<const float> probabilities, const Reference& reference = {});

/// `joint_ancestors.fasta`, for codons `joint_ancestors_protein.fasta`, `joint_sites.tsv` and `changes.tsv`.
[[nodiscard]] Files joint_ancestor_files(const Tree& tree, const Alignment& alignment, const GeneticCode& code,
                                         const Ancestors& ancestors, const Reference& reference = {});

}  // namespace codonbayes
