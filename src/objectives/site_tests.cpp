#include "site_tests.hpp"

#include <algorithm>
#include <boost/math/tools/minima.hpp>
#include <cmath>
#include <numbers>
#include <numeric>
#include <optional>

#include "codonbayes/numeric/false_discovery.hpp"
#include "codonbayes/numeric/parallel.hpp"
#include "codonbayes/phylo/site_by_speed.hpp"

namespace codonbayes {
namespace {

constexpr int kBits = 11;
/// Of the expected number of substitutions at a site that has at least one.
constexpr Interval kChanges{0.05, 1e4};
constexpr double kRightAngle = std::numbers::pi / 2;

struct SiteRates {
  double alpha = 0;
  double beta = 0;
  double log_likelihood = 0;
};

Alignment column_of(const Alignment& alignment, int site) {
  Alignment column{alignment.taxa, 1, {}, alignment.ambiguities};
  for (std::size_t taxon = 0; taxon < alignment.taxa.size(); ++taxon)
    column.symbols.push_back(alignment.at(taxon, site));
  return column;
}

/// One site's rates, as a direction in the plane of alpha and beta and a speed along it. Only a change of direction
/// needs a new eigendecomposition.
class SiteFit {
 public:
  SiteFit(const Dataset& data, const Alignment& column, const OmegaProcess& fitted)
      : tree_(data.tree),
        column_(column),
        fitted_(fitted),
        likelihood_(data.tree, std::vector<int>(data.tree.size()), column, data.code, fitted),
        tip_rows_(symbol_rows(column, data.code, likelihood_.codons())) {}

  /// Alpha and beta are as the squares of the angle's cosine and sine.
  SiteRates best_along(double angle) {
    const double beta = std::pow(std::sin(angle), 2);
    const NeutralRates& rates = fitted_.rates;
    // With few codons, one kind of change may not exist.
    const double flow = std::max(rates.flow(rates.at(beta, 1 - beta)), 1e-12);
    const double changes = flow * std::reduce(fitted_.times.begin(), fitted_.times.end());
    SiteBySpeed site(tree_, likelihood_.as_dense(process_at({1 - beta, beta})), tip_rows_, column_.symbols);
    const auto [log_changes, cost] =
        boost::math::tools::brent_find_minima([&](double x) { return -site.log_likelihood(std::exp(x) / changes); },
                                              std::log(kChanges.lower), std::log(kChanges.upper), kBits);
    const double speed = std::exp(log_changes) / changes;
    const SiteRates found{speed * (1 - beta), speed * beta, -cost};
    if (!best_ || found.log_likelihood > best_->log_likelihood) best_ = found;
    return found;
  }

  /// The best of all directions, those tried before included.
  SiteRates best() {
    // Most sites lack one kind of change, and a search is slow to reach an end of its range.
    constexpr double kNudge = 0.02;
    for (const double end : {0.0, kRightAngle}) {
      const double value = best_along(end).log_likelihood;
      if (value == best_->log_likelihood && value >= best_along(std::abs(end - kNudge)).log_likelihood) return *best_;
    }
    boost::math::tools::brent_find_minima([&](double angle) { return -best_along(angle).log_likelihood; }, 0.0,
                                          kRightAngle, kBits);
    return *best_;
  }

  [[nodiscard]] ExpectedSubstitutions substitutions_at(const SiteRates& rates) const {
    return likelihood_.expected_substitutions(process_at(rates)).front();
  }

 private:
  [[nodiscard]] OmegaProcess process_at(const SiteRates& rates) const {
    OmegaProcess process = fitted_;
    process.classes.alphas = {rates.alpha};
    process.classes.omegas = {rates.beta};
    return process;
  }

  const Tree& tree_;
  const Alignment& column_;
  const OmegaProcess& fitted_;
  OmegaLikelihood likelihood_;
  DoubleMatrix tip_rows_;
  std::optional<SiteRates> best_;
};

/// Extends all columns but those of the adjusted p-values.
void test_sites_of(const FittedCodons& part, std::vector<SiteColumn>& columns, std::vector<double>& one_sided) {
  const Dataset& data = part.data;
  const SitePatterns& patterns = part.likelihood.patterns();
  std::vector<SiteRates> nulls(patterns.size());
  std::vector<SiteRates> alternatives(patterns.size());
  std::vector<ExpectedSubstitutions> substitutions(patterns.size());
  parallel_ranges(patterns.size(), 1, [&](int pattern, int) {
    const Alignment column = column_of(data.alignment, patterns.first_site[pattern]);
    CodonSet shared = data.code.sense_codons();
    for (const Symbol symbol : column.symbols) shared &= column.codons(symbol, data.code);
    if (shared != 0) return;  // Nothing need have changed, so both rates are 0.
    SiteFit fit(data, column, part.process);
    nulls[pattern] = fit.best_along(kRightAngle / 2);
    alternatives[pattern] = fit.best();
    substitutions[pattern] = fit.substitutions_at(alternatives[pattern]);
  });

  for (const int pattern : patterns.of_site) {
    const auto [alpha, beta, log_likelihood] = alternatives[pattern];
    const double gain = log_likelihood - nulls[pattern].log_likelihood;
    const std::array row{alpha, beta, nulls[pattern].alpha, 2 * gain, std::erfc(std::sqrt(gain))};
    for (std::size_t column = 0; column < row.size(); ++column) columns[column].values.push_back(row[column]);
    one_sided.push_back(beta > alpha ? row.back() / 2 : 1);
  }
  add_substitutions(substitutions, patterns, columns);
}

}  // namespace

std::vector<SiteColumn> test_each_site(std::span<const FittedCodons> parts) {
  std::vector<SiteColumn> columns{{"alpha", {}}, {"beta", {}}, {"alpha_equals_beta", {}}, {"lrt", {}},
                                  {"p", {}},     {"q", {}},    {"q_positive", {}}};
  std::vector<double> one_sided;
  for (const FittedCodons& part : parts) test_sites_of(part, columns, one_sided);
  const auto column = [&](const char* name) -> auto& {
    return std::ranges::find(columns, name, &SiteColumn::name)->values;
  };
  column("q") = false_discovery_rates(column("p"));
  column("q_positive") = false_discovery_rates(one_sided);
  return columns;
}

}  // namespace codonbayes
