#include "codonbayes/summary/cross_validation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "codonbayes/data/text.hpp"
#include "codonbayes/diagnostics/leave_one_out.hpp"
#include "codonbayes/input/load.hpp"
#include "codonbayes/numeric/parallel.hpp"
#include "same_data.hpp"
#include "site_tables.hpp"
#include "verdict.hpp"

namespace codonbayes {
namespace {

/// A sum over the sites, with the standard error that it would have over other sites like them.
struct SiteSum {
  explicit SiteSum(const std::vector<double>& terms) : value(std::accumulate(terms.begin(), terms.end(), 0.0)) {
    error = std::sqrt(terms.size()) * estimate_from(terms).sd;
  }

  double value;
  double error;
};

/// One candidate's results.
struct Validated {
  std::string label;
  const Posterior* posterior;
  std::vector<StoredState> states;
  bool converged = false;
  // By site.
  std::vector<double> elpd = {};
  std::vector<double> pareto_k = {};
  double lpd = 0;
  int counted = 0;

  /// Counted parameters have seen the site that is left out, which flatters the elpd by about 1 each, as in AIC.
  [[nodiscard]] double score() const { return SiteSum(elpd).value - counted; }
  [[nodiscard]] std::size_t doubtful_sites() const {
    return std::ranges::count_if(pareto_k, [&](double k) { return k > highest_reliable_k(states.size()); });
  }
  [[nodiscard]] SiteSum less(const Validated& other) const {
    std::vector<double> differences(elpd.size());
    std::ranges::transform(elpd, other.elpd, differences.begin(), std::minus());
    SiteSum sum(differences);
    sum.value = score() - other.score();
    return sum;
  }
};

/// Fills in the values by site, and returns the table of log-likelihoods that they come from.
std::string validate(const Predictor& predictor, Validated& run) {
  run.counted = predictor.counted_parameters();
  std::vector<std::vector<double>> by_state(run.states.size());
  parallel_for(by_state.size(), [&](std::size_t at) { by_state[at] = predictor.site_log_likelihoods(run.states[at]); });
  for (std::size_t site = 0; site < by_state.front().size(); ++site) {
    std::vector<double> values(by_state.size());
    std::ranges::transform(by_state, values.begin(), [&](const auto& state) { return state[site]; });
    const PointLoo point = leave_one_out(values);
    run.elpd.push_back(point.elpd);
    run.pareto_k.push_back(point.pareto_k);
    run.lpd += point.lpd;
  }
  std::string table = fmt::format("chain\tdraw\t{}\n", fmt::join(run.posterior->schema.dimension("site").labels, "\t"));
  for (std::size_t at = 0; at < by_state.size(); ++at) {
    table += fmt::format("{}\t{}\t{:.10g}\n", run.states[at].key.chain + 1, run.states[at].draw() + 1,
                         fmt::join(by_state[at], "\t"));
  }
  return table;
}

/// Each is labelled by its model, with a number if another has the same.
std::vector<Validated> prepare_runs(std::span<const Candidate> candidates, std::size_t states) {
  const Posterior& first = *candidates.front().posterior;
  const Dataset data = from_texts(first.analysis);
  std::vector<Validated> runs;
  std::map<std::string, int> uses;
  for (const auto& [posterior, predictor] : candidates) {
    const std::string_view part = difference_between(data, from_texts(posterior->analysis));
    if (!part.empty() && part != "tree topology") {
      throw InputError({posterior->name}, fmt::format("its {} is not that of {}", part, first.name),
                       "compare runs on the same alignment and genetic code");
    }
    const std::string& model = posterior->analysis.at("model");
    const int use = ++uses[model];
    runs.push_back({use == 1 ? model : fmt::format("{}_{}", model, use), posterior, chosen_states(*posterior, states)});
    if (runs.back().states.size() >= kLeastLooDraws) continue;
    throw InputError(
        {posterior->name},
        fmt::format("a comparison needs {} full states, and has {}", kLeastLooDraws, runs.back().states.size()),
        states < kLeastLooDraws ? "raise --states" : "make the run longer with 'codonbayes resume'");
  }
  return runs;
}

std::string ranking_table(std::span<const Validated> ranked) {
  std::string table =
      "label\trun\telpd\telpd_se\tcounted\telpd_diff\telpd_diff_se\tp_loo\tstates\tk_limit\tsites_over_k_limit\tmax_"
      "k\tconverged\n";
  for (const Validated& run : ranked) {
    const SiteSum elpd(run.elpd);
    const SiteSum difference = run.less(ranked.front());
    double highest = NAN;
    for (const double k : run.pareto_k) highest = std::fmax(highest, k);
    table += fmt::format("{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\n", run.label,
                         tsv_cell(run.posterior->name), rounded(elpd.value), rounded(elpd.error), run.counted,
                         rounded(difference.value), rounded(difference.error), rounded(run.lpd - elpd.value),
                         run.states.size(), rounded(highest_reliable_k(run.states.size())), run.doubtful_sites(),
                         rounded(highest), run.converged ? "yes" : "no");
  }
  return table;
}

std::string ranking_in_words(std::span<const Validated> ranked) {
  // Between models that predict much alike, the standard error is itself unreliable.
  constexpr double kLeastDifference = 4;
  const Validated& best = ranked.front();
  std::string text = fmt::format("{} predicts each site from the others{} with an elpd of {:.1f}.\n", best.label,
                                 ranked.size() > 1 ? " best," : "", SiteSum(best.elpd).value);
  for (const Validated& run : ranked.subspan(1)) {
    const SiteSum gap = best.less(run);
    const bool is_clear = gap.value > std::max(kLeastDifference, 2 * gap.error);
    text += fmt::format("{} is {}: its elpd is lower by {:.1f}, with a standard error of {:.1f}.\n", run.label,
                        is_clear ? "clearly worse" : "not clearly worse", gap.value, gap.error);
  }
  if (ranked.size() > 1 && std::ranges::any_of(ranked, &Validated::counted))
    text += "These differences charge a model 1 for each frequency that it counts from the whole alignment.\n";
  std::vector<std::string> doubts;
  for (const Validated& run : ranked) {
    if (run.doubtful_sites() > 0) doubts.push_back(fmt::format("{} under {}", run.doubtful_sites(), run.label));
  }
  if (!doubts.empty()) {
    text += fmt::format("Of {} sites, some have a high Pareto k, so that their elpd may be too high: {}.\n",
                        best.elpd.size(), fmt::join(doubts, ", "));
  }
  return text;
}

}  // namespace

Summary cross_validate(std::span<const Candidate> candidates, std::size_t states, const Reference& reference) {
  std::vector<Validated> runs = prepare_runs(candidates, states);
  Summary summary;
  summary.verdict.converged = true;
  Results& results = summary.results;
  for (std::size_t place = 0; place < runs.size(); ++place) {
    Validated& run = runs[place];
    results.files[run.label + "/log_likelihood.tsv"] = validate(*candidates[place].predictor, run);
    const Verdict verdict = judge(*run.posterior);
    run.converged = verdict.converged;
    summary.verdict.converged = summary.verdict.converged && verdict.converged;
    summary.verdict.text += fmt::format("{}: {}", run.posterior->name, verdict.text);
    results.facts.emplace_back("label", run.label);
    for (const auto& [key, value] : facts_of(*run.posterior, verdict))
      results.facts.emplace_back(run.label + '_' + key, value);
  }
  results.fingerprint = cross_validation_fingerprint(candidates);

  std::ranges::stable_sort(runs, {}, [](const Validated& run) { return -run.score(); });
  std::string headings;
  for (const Validated& run : runs) headings += fmt::format("\t{0}_elpd\t{0}_k", run.label);
  const auto of_site = [&](std::size_t site) {
    std::string cells;
    for (const Validated& run : runs)
      cells += fmt::format("\t{}\t{}", rounded(run.elpd[site]), rounded(run.pareto_k[site]));
    return cells;
  };
  const Dimension& sites = runs.front().posterior->schema.dimension("site");
  results.files["site_comparison.tsv"] = table_of(site_rows(sites, reference, headings, of_site));
  results.files["comparison.tsv"] = ranking_table(runs);
  summary.findings = ranking_in_words(runs);
  return summary;
}

std::string cross_validation_fingerprint(std::span<const Candidate> candidates) {
  Files analyses;
  for (const Candidate& candidate : candidates) analyses[fingerprint_of(candidate.posterior->analysis)] = "compared";
  return fingerprint_of(analyses);
}

}  // namespace codonbayes
