#pragma once

#include <cmath>
#include <functional>
#include <span>
#include <vector>

#include "codonbayes/phylo/site_processes.hpp"
#include "pruning.hpp"

namespace codonbayes {

struct LikelihoodMethod {
  Truncation truncation;
  /// A codon may leave more slowly than it should if, wherever it can be, its odds against another are below this.
  double negligible;
  /// Nor does any codon leave faster than gives the longest branch this many jumps. One that should is so unfit that it
  /// can only be inherited, and it is still gone after about one such part of that length.
  double most_jumps;
  bool tries_single_precision;
};

// On a short branch the likeliest path between two codons can take seven jumps, to get round stops and unfit codons.
inline constexpr LikelihoodMethod kFullLikelihood{{.tail = 1e-11, .least = 9, .spare = 0}, 0, INFINITY, false};
inline constexpr LikelihoodMethod kQuickLikelihood{{.tail = 1e-7, .least = 7, .spare = 0}, 1e-8, 2e5, true};

/// The rung at which these sites are to be uniformized.
[[nodiscard]] int uniformization_rung(const SiteTrees& trees, std::span<const int> sites, const GroupProcess& process,
                                      std::span<const double> lengths, const LikelihoodMethod& method);

/// For each place of `processes.site_group`, the log-likelihood of the site that `site_at` gives for it.
[[nodiscard]] std::vector<double> log_likelihoods_at(const SiteTrees& trees, const SiteProcesses& processes,
                                                     const std::function<int(int place)>& site_at,
                                                     const LikelihoodMethod& method);

}  // namespace codonbayes
