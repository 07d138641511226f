#include "empirical_bayes.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <string>

#include "codonbayes/numeric/matrix_products.hpp"
#include "codonbayes/numeric/parallel.hpp"
#include "codonbayes/numeric/special.hpp"

namespace codonbayes {
namespace {

/// Grid points with less posterior probability than this change no printed digit, even a million together.
constexpr double kNegligible = 1e-13;

/// Turns log-likelihoods into likelihoods relative to each pattern's best class.
void exponentiate(DoubleMatrix& table) {
  for (int pattern = 0; pattern < table.columns(); ++pattern) {
    double best = -std::numeric_limits<double>::infinity();
    for (int one = 0; one < table.rows(); ++one) best = std::max(best, table[one][pattern]);
    for (int one = 0; one < table.rows(); ++one)
      table[one][pattern] = std::exp(std::max(table[one][pattern] - best, -300.0));
  }
}

/// The likelihood of each pattern at one point of a grid after another.
class GridMixer {
 public:
  GridMixer(const BayesGrid& grid, const DoubleMatrix& table) : grid_(grid), table_(table), sums_(1, table.columns()) {}

  std::span<double> likelihoods_at(int point) {
    grid_.mixture(point, mixture_);
    weights_.starts = {0, static_cast<int>(mixture_.size())};
    weights_.columns.resize(mixture_.size());
    weights_.values.resize(mixture_.size());
    for (std::size_t at = 0; at < mixture_.size(); ++at)
      std::tie(weights_.columns[at], weights_.values[at]) = mixture_[at];
    products().sparse_product(weights_, table_[0], table_.stride(), nullptr, nullptr, sums_[0]);
    return sums_.row(0);
  }

  [[nodiscard]] const BayesGrid::Mixture& mixture() const { return mixture_; }

 private:
  const BayesGrid& grid_;
  const DoubleMatrix& table_;
  BayesGrid::Mixture mixture_;
  SparseRows weights_;
  DoubleMatrix sums_;
};

/// Of the chosen factors, which are above 1e-150. Several products run side by side, with their exponents kept apart.
double log_of_product(std::span<const double> factors, std::span<const int> chosen) {
  constexpr std::int64_t kOne = std::bit_cast<std::int64_t>(1.0);
  constexpr int kMantissaBits = std::numeric_limits<double>::digits - 1;
  std::array<double, 4> products{1, 1, 1, 1};
  std::int64_t exponent = 0;
  for (; chosen.size() >= 2 * products.size(); chosen = chosen.subspan(2 * products.size())) {
    for (std::size_t at = 0; at < products.size(); ++at) {
      const auto bits =
          std::bit_cast<std::int64_t>(factors[chosen[2 * at]] * factors[chosen[2 * at + 1]] * products[at]);
      const std::int64_t own = (bits - kOne) >> kMantissaBits;
      products[at] = std::bit_cast<double>(bits - (own << kMantissaBits));
      exponent += own;
    }
  }
  LogProduct rest;
  for (const double product : products) rest.multiply(product);
  for (const int place : chosen) rest.multiply(factors[place]);
  return rest.log() + static_cast<double>(exponent) * std::numbers::ln2;
}

/// The pattern of each site, with those of one partition after another.
std::vector<int> pooled_patterns(std::span<const FittedCodons> parts) {
  std::vector<int> of_site;
  int first = 0;
  for (const FittedCodons& part : parts) {
    for (const int pattern : part.likelihood.patterns().of_site) of_site.push_back(first + pattern);
    first += part.likelihood.patterns().size();
  }
  return of_site;
}

/// A row for each class of the grid, with its posterior probability at each pattern.
DoubleMatrix class_posteriors(std::span<const FittedCodons> parts, std::span<const int> of_site,
                              const BayesGrid& grid) {
  DoubleMatrix table(static_cast<int>(grid.classes.sites.size()), std::ranges::max(of_site) + 1);
  int first = 0;
  for (const FittedCodons& part : parts) {
    const DoubleMatrix own =
        part.likelihood.class_log_likelihoods({part.process.rates, grid.classes, part.process.times});
    for (int one = 0; one < own.rows(); ++one) std::ranges::copy(own.row(one), table[one] + first);
    first += own.columns();
  }
  exponentiate(table);

  std::vector<double> log_likelihoods(grid.points);
  parallel_ranges(grid.points, 1000, [&](int begin, int end) {
    GridMixer mixer(grid, table);
    for (int point = begin; point < end; ++point)
      log_likelihoods[point] = log_of_product(mixer.likelihoods_at(point), of_site);
  });

  const double total = log_sum_exp(log_likelihoods);
  DoubleMatrix posteriors(table.rows(), table.columns());
  GridMixer mixer(grid, table);
  for (int point = 0; point < grid.points; ++point) {
    const double posterior = std::exp(log_likelihoods[point] - total);
    if (posterior < kNegligible) continue;
    const std::span<double> sums = mixer.likelihoods_at(point);
    for (double& sum : sums) sum = posterior / sum;
    for (const auto& [one, weight] : mixer.mixture()) {
      double* const row = posteriors[one];
      for (std::size_t pattern = 0; pattern < sums.size(); ++pattern) row[pattern] += weight * sums[pattern];
    }
  }
  std::ranges::transform(posteriors.all(), table.all(), posteriors[0], std::multiplies());
  return posteriors;
}

/// The synonymous rates stay as they were fitted, like the lengths.
BayesGrid split_by(const BayesGrid& grid, const std::vector<double>& alphas) {
  const int count = static_cast<int>(alphas.size());
  return {grid.classes.split_by(alphas), grid.points,
          [count, whole = grid.mixture](int point, BayesGrid::Mixture& mixture) {
            whole(point, mixture);
            const std::size_t classes = mixture.size();
            for (auto& [one, weight] : mixture) {
              one *= count;
              weight /= count;
            }
            for (std::size_t from = 0; from < classes * (count - 1); ++from) {
              const auto [one, weight] = mixture[from];
              mixture.emplace_back(one + 1, weight);
            }
          }};
}

void add_columns(std::span<const FittedCodons> parts, const BayesGrid& grid, const std::string& suffix,
                 std::vector<SiteColumn>& columns) {
  using SiteClass = ClassTable::SiteClass;
  const std::vector<int> of_site = pooled_patterns(parts);
  const DoubleMatrix posteriors = class_posteriors(parts, of_site, grid);
  const auto add_mean = [&](const std::string& name, const std::function<double(const SiteClass&)>& value_of) {
    std::vector<double> of_pattern(posteriors.columns());
    for (int one = 0; one < posteriors.rows(); ++one) {
      const double value = value_of(grid.classes.sites[one]);
      for (int pattern = 0; pattern < posteriors.columns(); ++pattern)
        of_pattern[pattern] += value * posteriors[one][pattern];
    }
    for (const int pattern : of_site) extend_column(name + suffix, of_pattern[pattern], columns);
  };
  const std::size_t branch = std::min<std::size_t>(1, grid.classes.sites.front().omega.size() - 1);
  const auto omega = [&](const SiteClass& site) { return grid.classes.omegas[site.omega[branch]]; };
  add_mean("p_positive", [&](const SiteClass& site) { return omega(site) > 1 ? 1.0 : 0.0; });
  add_mean("omega", omega);
  if (grid.classes.alphas.size() > 1) {
    add_mean("synonymous_rate", [&](const SiteClass& site) { return grid.classes.alpha(site.omega.front()); });
  }
  if (branch == 0) return;
  add_mean("p_divergent", [&](const SiteClass& site) {
    return std::ranges::count(site.omega, site.omega.front()) < std::ssize(site.omega) ? 1.0 : 0.0;
  });
}

}  // namespace

std::vector<SiteColumn> empirical_bayes(std::span<const FittedCodons> parts, const OmegaModel& model, bool pooled) {
  std::vector<SiteColumn> columns;
  if (parts.front().process.classes.sites.size() == 1) return columns;
  const std::size_t together = pooled ? parts.size() : 1;
  for (std::size_t first = 0; first < parts.size(); first += together) {
    const ClassTable& fitted = parts[first].process.classes;
    if (model.grid) add_columns(parts.subspan(first, together), split_by(model.grid(), fitted.alphas), "", columns);
    const auto fitted_mixture = [&](int, BayesGrid::Mixture& mixture) {
      mixture.clear();
      for (const auto& site : fitted.sites) mixture.emplace_back(mixture.size(), site.weight);
    };
    add_columns(parts.subspan(first, together), {fitted, 1, fitted_mixture}, "_neb", columns);
  }
  for (const FittedCodons& part : parts)
    add_substitutions(part.likelihood.expected_substitutions(part.process), part.likelihood.patterns(), columns);
  return columns;
}

void extend_column(const std::string& name, double value, std::vector<SiteColumn>& columns) {
  const auto found = std::ranges::find(columns, name, &SiteColumn::name);
  (found != columns.end() ? *found : columns.emplace_back(SiteColumn{name, {}})).values.push_back(value);
}

void add_substitutions(std::span<const ExpectedSubstitutions> expected, const SitePatterns& patterns,
                       std::vector<SiteColumn>& columns) {
  for (const int pattern : patterns.of_site) {
    extend_column("synonymous", expected[pattern].synonymous, columns);
    extend_column("nonsynonymous", expected[pattern].nonsynonymous, columns);
  }
}

}  // namespace codonbayes
