#pragma once

#include <functional>
#include <span>
#include <vector>

#include "codonbayes/phylo/site_processes.hpp"
#include "codonbayes/phylo/site_trees.hpp"

namespace codonbayes {

/// Sites that each may follow one of several sparse processes.
struct SiteMixture {
  struct Term {
    int site;
    int group;
    double log_weight = 0;
  };

  std::vector<Term> terms;        ///< By site.
  std::vector<int> branch_class;  ///< By node.
  std::vector<double> lengths;    ///< By node.
  std::function<void(int group, GroupProcess&)> fill;

  /// With each of these terms in the place of a site. They and the mixture must outlive the result.
  [[nodiscard]] SiteProcesses processes(std::span<const Term> chosen) const;
};

/// For each term, its log weight plus the log-likelihood of its site, as under `Precision::kQuick`.
[[nodiscard]] std::vector<double> term_log_likelihoods(const SiteTrees& trees, const SiteMixture& mixture);

/// The logarithm of the sum of each site's terms; minus infinity for a site that has none.
[[nodiscard]] std::vector<double> mixture_log_likelihoods(const SiteTrees& trees, const SiteMixture& mixture);

/// Where `reconstruct_sites` adds its results. Either kind may be empty.
struct PastSums {
  std::span<float> codons;  ///< By site, inner node and codon.
  // By site and node.
  std::span<double> synonymous;
  std::span<double> nonsynonymous;
};

/// Given each site's data: the probabilities of the codons at the inner nodes, and the expected numbers of
/// substitutions on the branches that lead to data.
void reconstruct_sites(const SiteTrees& trees, const GeneticCode& code, const SiteMixture& mixture,
                       const PastSums& sums);

}  // namespace codonbayes
