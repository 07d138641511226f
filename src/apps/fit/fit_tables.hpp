#pragma once

#include <span>
#include <string>
#include <string_view>

#include "codonbayes/data/dataset.hpp"
#include "codonbayes/fit/fit.hpp"
#include "codonbayes/summary/summary.hpp"

namespace codonbayes {

inline constexpr std::string_view kPositiveSitesFile = "positive_sites.tsv";

/// The tree with the fit's branch lengths.
[[nodiscard]] Tree fitted_tree(const Fit& fit, Tree tree);

/// `fits.tsv`, `tests.tsv`, and each model's tree, sites and list of sites.
[[nodiscard]] Files fit_tables(std::span<const Fit> fits, const Dataset& data, const SummaryOptions& options);

// For people.
[[nodiscard]] std::string fit_list(std::span<const Fit> fits);
/// Each test, with the sites that its alternative picks out.
[[nodiscard]] std::string test_report(std::span<const Fit> fits, const SummaryOptions& options);

}  // namespace codonbayes
