#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "codonbayes/fit/fit.hpp"
#include "fit_plan.hpp"

namespace codonbayes {

/// The place of the fit with the least BIC.
[[nodiscard]] std::size_t best_fit(std::span<const Fit> fits, std::size_t sites);

/// `ranking.tsv`: AIC, AICc and BIC with their weights, from the best BIC down. Fit i is that of job i.
[[nodiscard]] std::string ranking_table(std::span<const Fit> fits, std::span<const FitJob> jobs, std::size_t sites);

/// For people: the first rows of that table, and the best fit by each criterion.
[[nodiscard]] std::string ranking_report(std::span<const Fit> fits, std::span<const FitJob> jobs, std::size_t sites);

}  // namespace codonbayes
