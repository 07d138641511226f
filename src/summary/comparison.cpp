#include "codonbayes/summary/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "codonbayes/core/site_variable.hpp"
#include "codonbayes/input/load.hpp"
#include "parameters.hpp"
#include "same_data.hpp"
#include "site_tables.hpp"
#include "verdict.hpp"

namespace codonbayes {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

/// One posterior's half of the comparison.
class Side {
 public:
  Side(const Posterior& posterior, const std::string& column)
      : posterior_(posterior), variable_(find(posterior, column)), states_(posterior.states()) {}

  [[nodiscard]] const Dimension& sites() const { return variable_.sites(); }
  [[nodiscard]] std::vector<double> at(std::size_t site) const { return variable_.values(states_, site); }

  /// The mean over sites: of every draw if the model keeps it, and otherwise of the states.
  [[nodiscard]] ChainDraws gene() const {
    for (const Parameter& parameter : list_parameters(posterior_.schema)) {
      if (parameter.name == variable_.column()) return draws_of(posterior_, parameter);
    }
    ChainDraws draws;
    const std::size_t count = sites().labels.size();
    for (const ChainOutput& chain : posterior_.chains) {
      std::vector<double>& means = draws.emplace_back();
      for (const Values& state : chain.states) {
        double sum = 0;
        for (std::size_t site = 0; site < count; ++site) sum += variable_.row(state, site).front();
        means.push_back(sum / static_cast<double>(count));
      }
    }
    return draws;
  }

 private:
  static SiteVariable find(const Posterior& posterior, const std::string& column) {
    const Schema& schema = posterior.schema;
    for (std::size_t place = 0; place < schema.state.size(); ++place) {
      if (schema.state[place].table != "sites") continue;
      if (const SiteVariable variable(schema, schema.state, place); variable.column() == column) return variable;
    }
    throw InputError({posterior.name},
                     fmt::format("its model, {}, gives no {} for each site", posterior.analysis.at("model"), column),
                     "give a run of mutsel first, and one of site-omega or dp-omega after --versus");
  }

  const Posterior& posterior_;
  SiteVariable variable_;
  std::vector<const Values*> states_;
};

struct Contrast {
  Estimate omega;
  Estimate omega0;
  Estimate excess;
  double score;  ///< The share of all pairs in which omega is the larger.
};

Contrast contrast(const std::vector<double>& omega, std::vector<double> omega0) {
  // One list runs backwards: two runs with one seed may share random numbers at the same draw.
  const std::size_t pairs = std::max(omega.size(), omega0.size());
  std::vector<double> excesses(pairs);
  for (std::size_t pair = 0; pair < pairs; ++pair) {
    excesses[pair] = omega[pair * omega.size() / pairs] - omega0[(pairs - 1 - pair) * omega0.size() / pairs];
  }
  Contrast found{estimate_from(omega), estimate_from(omega0), estimate_from(std::move(excesses)), kNan};
  found.excess.mean = found.omega.mean - found.omega0.mean;  // The pairs use some of the shorter list once more.
  if (std::isnan(found.excess.mean)) return found;

  std::ranges::sort(omega0);
  std::ptrdiff_t larger = 0;
  for (const double value : omega) larger += std::ranges::lower_bound(omega0, value) - omega0.begin();
  found.score = static_cast<double>(larger) / static_cast<double>(omega.size() * omega0.size());
  return found;
}

std::string site_table(const Side& observed, const Side& predicted, const Reference& reference) {
  std::string headings;
  for (const char* name : {"omega", "omega0", "omega_A"}) headings += headings_of(name, Cells::kEstimates);
  return table_of(site_rows(observed.sites(), reference, headings + "\tadaptation_score", [&](std::size_t site) {
    const auto [omega, omega0, excess, score] = contrast(observed.at(site), predicted.at(site));
    return interval_cells(omega) + interval_cells(omega0) + interval_cells(excess) + '\t' + rounded(score);
  }));
}

std::string gene_table(const ChainDraws& omega_draws, const ChainDraws& omega0_draws, const Contrast& gene) {
  const ParameterSummary omega = summarize_draws({"omega"}, omega_draws);
  const ParameterSummary omega0 = summarize_draws({"omega0"}, omega0_draws);
  const Convergence none{kNan, kNan, kNan};
  return parameter_table(std::vector<ParameterSummary>{
      omega,
      omega0,
      {{"omega_A"}, gene.excess, none, std::hypot(omega.standard_error, omega0.standard_error)},
      {{"adaptation_score"}, {gene.score, kNan, kNan, kNan, kNan}, none, kNan}});
}

}  // namespace

Summary compare(const Posterior& predicted, const Posterior& observed, const Reference& reference) {
  const Side omega0(predicted, "omega0");
  const Side omega(observed, "omega");
  const std::string_view part = difference_between(from_texts(predicted.analysis), from_texts(observed.analysis));
  if (!part.empty()) {
    throw InputError({observed.name}, fmt::format("its {} is not that of {}", part, predicted.name),
                     "run both models on the same alignment, tree and genetic code");
  }

  const ChainDraws omega_draws = omega.gene();
  const ChainDraws omega0_draws = omega0.gene();
  const Contrast gene = contrast(concatenated(omega_draws), concatenated(omega0_draws));
  Summary summary;
  summary.findings = fmt::format(
      "For the gene, omega is {:.3g} and omega0 {:.3g}: omega_A is {:.3g} ({:.3g} to {:.3g}), with a score of "
      "{:.3f}.\n",
      gene.omega.mean, gene.omega0.mean, gene.excess.mean, gene.excess.lower, gene.excess.upper, gene.score);
  Results& results = summary.results;
  results.files = {{"sites.tsv", site_table(omega, omega0, reference)},
                   {"parameters.tsv", gene_table(omega_draws, omega0_draws, gene)}};
  results.fingerprint =
      fingerprint_of({{"omega0", fingerprint_of(predicted.analysis)}, {"omega", fingerprint_of(observed.analysis)}});

  summary.verdict.converged = true;
  for (const auto& [posterior, prefix] : {std::pair(&predicted, ""), std::pair(&observed, "versus_")}) {
    const Verdict verdict = judge(*posterior);
    summary.verdict.converged = summary.verdict.converged && verdict.converged;
    summary.verdict.text += fmt::format("{}: {}", posterior->name, verdict.text);
    for (const auto& [key, value] : facts_of(*posterior, verdict)) results.facts.emplace_back(prefix + key, value);
  }
  return summary;
}

}  // namespace codonbayes
