#pragma once

#include <memory>
#include <vector>

#include "codonbayes/core/fitted_sites.hpp"
#include "codonbayes/data/reference.hpp"
#include "codonbayes/fit/fit.hpp"
#include "codonbayes/summary/folder.hpp"
#include "options/command.hpp"

namespace codonbayes {

/// `first`, and then `--ancestors`, `--compare-trees`, `--complete-sites`, `--fixed-lengths` and `--ctl`.
[[nodiscard]] std::vector<OptionSpec> with_fit_extras(std::vector<OptionSpec> first);

/// Throws InputError if the model cannot give them.
[[nodiscard]] std::shared_ptr<FittedSites> sites_of_fit(const Fit& fit, const Objective& objective);

/// What `--ancestors` adds to the model's folder.
[[nodiscard]] Files fitted_ancestor_files(const Fit& fit, const Objective& objective, const Dataset& data,
                                          const Reference& reference);

/// Reads the alignment and the trees, and fits the request's models to each.
void fit_request(Request& request);

}  // namespace codonbayes
