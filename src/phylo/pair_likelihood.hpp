#pragma once

#include "codon_pairs.hpp"
#include "codonbayes/process/codon_graph.hpp"

namespace codonbayes {

/// Fits the length, kappa and omega of Goldman and Yang's (1994) model. `rough` is a counting method's estimate, from
/// which it starts.
[[nodiscard]] PairEstimate fit_pair(const CodonGraph& graph, const CodonPairs& pairs, const PairwiseOptions& options,
                                    const PairEstimate& rough);

}  // namespace codonbayes
