#pragma once

#include <span>
#include <string>

#include "codonbayes/data/dataset.hpp"
#include "codonbayes/fit/fit.hpp"
#include "codonbayes/summary/summary.hpp"

// Each command's page: its tables, and those that say how they were made.

namespace codonbayes {

/// `versus` may be null.
[[nodiscard]] std::string page_of_runs(const Posterior& posterior, const Posterior* versus, const Summary& summary,
                                       double fdr);

[[nodiscard]] std::string page_of_comparison(std::span<const Posterior> posteriors, const Summary& summary);

[[nodiscard]] std::string page_of_fits(const std::string& alignment, const Dataset& data, std::span<const Fit> fits,
                                       const Results& results);

/// `settings` are those that all genes share.
[[nodiscard]] std::string page_of_batch(const Files& settings, std::string genes);

[[nodiscard]] std::string verdict_json(const Verdict& verdict);

}  // namespace codonbayes
