#include "trace_file.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numeric>
#include <set>
#include <utility>

#include "branch_dnds.hpp"
#include "dated_point.hpp"
#include "log_prior.hpp"

namespace codonbayes::bayescode {
namespace {

double entropy_of(std::span<const double> shares) {
  double sum = 0;
  for (const double share : shares) sum -= share > 0 ? share * std::log(share) : 0;
  return sum;
}

/// One line of the trace.
class TraceRow {
 public:
  TraceRow(const Chain& chain, std::size_t point) : chain_(chain), point_(point) {
    add("logprior", log_prior(chain, point));
    add("lnL", chain.scalar(point, "lnL"));
    if (!chain.model().uses_root) {
      add_site_model();
    } else if (chain.model().name == "mutsel-ne") {
      add_ne_model(DatedPoint(chain, point));
    } else {
      add_omega_model(DatedPoint(chain, point));
    }
  }

  [[nodiscard]] const std::vector<NamedValue>& cells() const { return cells_; }

 private:
  [[nodiscard]] std::span<const double> values(std::string_view name) const { return chain_.values(point_, name); }

  void add(std::string name, double value) { cells_.push_back({std::move(name), value}); }

  void add_site_model() {
    const std::vector<double> omega0 = chain_.site_omega0(point_);
    const std::vector<double> omega = chain_.site_omega(point_);
    add_length();
    add("dnds",
        std::inner_product(omega.begin(), omega.end(), omega0.begin(), 0.0) / static_cast<double>(omega.size()));
    add("omega0", mean_of(omega0));
    add("omega", mean_of(omega));
    add("omegaent", entropy_of(values("class_weight")));
    add_mixture();
    add_mutation();
  }

  void add_ne_model(const DatedPoint& dated) {
    add_length();
    const std::vector<double> omegas = branch_dnds(chain_, point_);
    add("PredictedDNDS", mean_of(omegas));
    add_mixture();
    add_mutation();
    add_covariance(dated);
    add_moments("BranchMutRatesMean", "BranchMutRatesVar", mutation_rates(dated));
    add_moments("BranchLengthMean", "BranchLengthVar", values("branch_length"));
    add_moments("BranchPopSizeMean", "BranchPopSizeVar", values("branch_ne"));
    add("RootMutRate", dated.value(1, 0));
    add("AncestralRootPopSize", std::exp(dated.value(0, 0)));
    add("RootPopSize", dated.value(0, 0));
    add_branches(dated, values("branch_ne"), omegas);
  }

  void add_omega_model(const DatedPoint& dated) {
    add_moments("blengthmean", "blengthvar", values("branch_length"));
    add_covariance(dated);
    add_branches(dated, {}, values("branch_omega"));
    add("PredictedDNDS", mean_of(values("branch_omega")));
    add_mutation();
  }

  void add_length() { add("length", 3 * chain_.scalar(point_, "tree_length")); }

  // What a model lacks stays at the value that BayesCode starts it from.
  void add_mixture() {
    const double flat_entropy = std::log(kAminoAcids);
    const std::span<const double> profiles = values("profiles");
    const std::span<const double> centre = values("base_centre");
    const std::vector<Profile>& given = chain_.analysis().data.profiles;
    const std::size_t distinct = chain_.is_flat() ? 1 : std::set(given.begin(), given.end()).size();
    add("ncluster", chain_.scalar(point_, "components", static_cast<double>(distinct)));
    add("kappa", chain_.scalar(point_, "dp_concentration", 1));
    add("aaent", profiles.empty() ? chain_.scalar(point_, "site_entropy", flat_entropy)
                                  : entropy_of(profiles) * kAminoAcids / static_cast<double>(profiles.size()));
    add("meanaaconc", chain_.scalar(point_, "base_concentration", kAminoAcids));
    add("aacenterent", centre.empty() ? flat_entropy : entropy_of(centre));
  }

  void add_mutation() {
    add("statent", entropy_of(values("nucleotide_frequencies")));
    add("rrent", entropy_of(values("exchangeabilities")));
  }

  void add_covariance(const DatedPoint& dated) {
    for (int i = 0; i < dated.dimensions(); ++i) {
      add(fmt::format("PriorCovariance_{}", i), values("covariance_scale")[i]);
      for (int j = 0; j <= i; ++j) add(fmt::format("Precision_{}_{}", i, j), dated.precision(i, j));
    }
  }

  void add_moments(const char* mean, const char* variance, std::span<const double> by_branch) {
    add(mean, mean_of(by_branch));
    add(variance, variance_of(by_branch));
  }

  [[nodiscard]] std::vector<double> mutation_rates(const DatedPoint& dated) const {
    const std::span<const double> lengths = values("branch_length");
    std::vector<double> rates;
    for (int node = 1; node < dated.tree().size(); ++node)
      rates.push_back(lengths[node - 1] / dated.relative_duration(node));
    return rates;
  }

  void add_branches(const DatedPoint& dated, std::span<const double> sizes, std::span<const double> omegas) {
    const std::span<const double> lengths = values("branch_length");
    const std::vector<double> rates = mutation_rates(dated);
    for (int node = 1; node < dated.tree().size(); ++node) {
      const std::string& name = dated.tree().nodes[node].name;
      add("*BranchTime_" + name, dated.relative_duration(node));
      add("*BranchMutRate_" + name, rates[node - 1]);
      add("*BranchLength_" + name, lengths[node - 1]);
      if (!sizes.empty()) add("*BranchPopSize_" + name, sizes[node - 1]);
      add("*BranchdNdS_" + name, omegas[node - 1]);
    }
  }

  const Chain& chain_;
  std::size_t point_;
  std::vector<NamedValue> cells_;
};

}  // namespace

std::string trace_text(const Chain& chain, const Points& points, bool with_header) {
  std::string text;
  for (const std::size_t point : points) {
    const TraceRow row(chain, point);
    if (with_header && text.empty()) {
      for (const NamedValue& cell : row.cells()) text += (text.empty() ? "" : "\t") + cell.name;
    }
    char separator = '\n';
    for (const NamedValue& cell : row.cells())
      text += fmt::format("{}{:.8g}", std::exchange(separator, '\t'), cell.value);
  }
  return text;
}

std::string trace_means(const Chain& chain, const Points& points) {
  const TraceRow first(chain, points.front());
  std::vector<std::vector<double>> columns(first.cells().size());
  for (const std::size_t point : points) {
    const TraceRow row(chain, point);
    for (std::size_t column = 0; column < columns.size(); ++column)
      columns[column].push_back(row.cells()[column].value);
  }
  std::string text;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    text += fmt::format("posterior {} : {:.6g}±{:.6g}\n", first.cells()[column].name, mean_of(columns[column]),
                        std::sqrt(variance_of(columns[column])));
  }
  return text;
}

}  // namespace codonbayes::bayescode
