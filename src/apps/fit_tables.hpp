#pragma once

#include <span>
#include <string>

#include "codonbayes/data/dataset.hpp"
#include "codonbayes/data/reference.hpp"
#include "codonbayes/fit/fit.hpp"
#include "codonbayes/summary/folder.hpp"

namespace codonbayes {

/// `fits.tsv`, `tests.tsv`, and each model's tree and sites.
[[nodiscard]] Files fit_tables(std::span<const Fit> fits, const Dataset& data, const Reference& reference);

/// For people: the models, and each test with the sites that its alternative picks out.
[[nodiscard]] std::string fit_report(std::span<const Fit> fits, const Reference& reference);

}  // namespace codonbayes
