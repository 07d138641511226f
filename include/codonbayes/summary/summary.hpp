#pragma once

#include <string>

#include "codonbayes/core/sampler.hpp"
#include "codonbayes/data/reference.hpp"
#include "codonbayes/summary/discoveries.hpp"
#include "codonbayes/summary/folder.hpp"
#include "codonbayes/summary/posterior.hpp"
#include "codonbayes/summary/verdict.hpp"

namespace codonbayes {

struct Summary {
  Results results;
  Verdict verdict;
  std::string findings = {};  ///< Whole lines.
  Facts headline = {};        ///< Its row in a table of genes.
};

struct SummaryOptions {
  double fdr = kDefaultFdr;  ///< The Bayesian false-discovery rate of the lists of sites.
  Reference reference = {};  ///< Empty for none.
};

/// The tables, the tree and the trace. It finds spare threads through `parallel_for`.
[[nodiscard]] Summary summarize(const Posterior& posterior, const SummaryOptions& options = {});

/// A sampler's present values at full precision: `parameters.tsv` and the tables of sites, nodes, branches and
/// correlations.
[[nodiscard]] Files tabulate_values(const Sampler& sampler);

}  // namespace codonbayes
