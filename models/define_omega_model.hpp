#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "codonbayes/models/model.hpp"
#include "codonbayes/parameters/omega_model.hpp"

namespace codonbayes {

struct RateFamily {
  std::vector<Option> options = codon_rate_options();
  std::function<RateModel(const Analysis&)> declare = [](const Analysis& analysis) {
    return codon_rates(analysis.data, analysis.settings, analysis.fixed);
  };
  bool offers_synonymous_classes = true;
};

/// Makes one declaration serve `run`, `fit`, `likelihood` and `simulate`.
[[nodiscard]] Model define_omega_model(std::string name, std::string description,
                                       std::function<OmegaModel(const Tree&)> declare, RateFamily rates = {});

// What several declarations share.

/// The midpoints of ten equal bins, which stand for a uniform prior.
inline constexpr int kGridBins = 10;
[[nodiscard]] double grid_value(int bin, double lower, double upper);

/// Three shares at the centre of one of the 100 equal triangles that tile their range.
[[nodiscard]] std::array<double, 3> grid_shares(int triangle);

/// A null that is this model with some values added.
[[nodiscard]] Nesting null_at(std::string null, NamedValues values, bool on_boundary = false);

/// M0 as the null of a model in which these omegas are equal.
[[nodiscard]] Nesting equal_omegas(const std::vector<BoundedParameter>& omegas);

}  // namespace codonbayes
