#include "replicate.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <utility>
#include <vector>

#include "codonbayes/mcmc/stopping.hpp"
#include "codonbayes/numeric/random.hpp"

namespace codonbayes {
namespace {

using Quantities = std::map<std::string, double>;

void add_elements(const Schema& schema, const Variable& variable, const std::vector<double>& values, Quantities& to) {
  auto value = values.begin();
  for (const std::string& name : schema.element_names(variable)) to[name] = *value++;
}

Arrays state_of(const Sampler& sampler) {
  Values state = sampler.state();
  Arrays by_name;
  for (std::size_t i = 0; i < state.size(); ++i) by_name[sampler.schema().state[i].name] = std::move(state[i]);
  return by_name;
}

/// Everything but the per-site values, of which the first site's first stands for all. Labels of components mean
/// nothing, so they enter only by whether two sites share one.
Quantities quantities_of(const Sampler& sampler, const Arrays& state) {
  const Schema& schema = sampler.schema();
  Quantities quantities;
  const Values draw = sampler.draw();
  for (std::size_t i = 0; i < draw.size(); ++i) add_elements(schema, schema.draw[i], draw[i], quantities);

  for (const Variable& variable : schema.state) {
    const std::vector<double>& values = state.at(variable.name);
    if (std::ranges::count(schema.state, variable.name, &Variable::indexed_by) > 0) {
      quantities["same " + variable.name + " at both ends"] = values.front() == values.back() ? 1 : 0;
    } else if (!variable.indexed_by.empty()) {
      const auto row = static_cast<std::size_t>(state.at(variable.indexed_by).front());
      quantities["first site's " + variable.name] = values.at(row * schema.size_of(variable));
    } else if (!variable.table.empty()) {
      quantities["first site's " + variable.name] = values.front();
    } else {
      add_elements(schema, variable, values, quantities);
    }
  }
  return quantities;
}

double autocorrelation(std::vector<double> draws) {
  const double mean = std::reduce(draws.begin(), draws.end()) / static_cast<double>(draws.size());
  for (double& draw : draws) draw -= mean;
  const double squares = std::inner_product(draws.begin(), draws.end(), draws.begin(), 0.0);
  return squares > 0 ? std::inner_product(draws.begin() + 1, draws.end(), draws.begin(), 0.0) / squares : 0;
}

Rank rank_among(double truth, const std::vector<double>& draws, Stream& stream) {
  const auto below = static_cast<double>(std::ranges::count_if(draws, [&](double draw) { return draw < truth; }));
  const auto ties = std::ranges::count(draws, truth);
  // One uniform number both breaks the ties and spreads the whole-number rank over its interval.
  const double rank = below + stream.uniform() * static_cast<double>(ties + 1);
  return {rank / static_cast<double>(draws.size() + 1), autocorrelation(draws), ties < std::ssize(draws)};
}

struct TruthAndChain {
  std::unique_ptr<Sampler> truth;
  std::unique_ptr<Sampler> chain;
};

/// The prior of fitnesses is stated against the data's commonest state, so it is the one that they came from only if
/// that state is the simulation's reference. Picking replicates by their data alone leaves the ranks uniform.
TruthAndChain simulate_and_start(const Model& model, const Analysis& analysis, ChainKey key, Stream& stream) {
  constexpr int kMostTries = 100'000;
  for (int tries = 0; tries < kMostTries; ++tries) {
    // The sampler gets a seed of its own, so it shares no stream with the caller.
    const std::uint64_t high_bits = stream();
    key.seed = high_bits << 32 | stream();
    Simulation simulation = model.simulate(analysis, key.seed);
    auto chain = model.make_sampler({simulation.data, analysis.settings, analysis.fixed}, key);
    if (std::ranges::equal(chain->schema().draw, simulation.truth->schema().draw, {}, &Variable::name, &Variable::name))
      return {std::move(simulation.truth), std::move(chain)};
  }
  throw std::runtime_error("the chain never has the parameters of the simulation");
}

/// The longest among the leading quantities, in the later half of the iterations so far.
double autocorrelation_time(const Schema& schema, const Values& history, std::size_t iterations) {
  double longest = 1;
  for (const Quantity& quantity : monitored_quantities(schema)) {
    if (!quantity.leading) continue;
    const ChainDraws later{quantity.values(history, iterations / 2, iterations)};
    longest = std::fmax(longest, static_cast<double>(later[0].size()) / diagnose(later).ess_bulk);
  }
  return longest;
}

/// Doubles the warm-up until its later half is long enough to show how far apart draws must be, and returns that.
long warm_up(Sampler& sampler, const ChainLength& length, std::uint64_t& iteration) {
  constexpr double kTimesApart = 2;  // That leaves a correlation of 0.02, if it decays exponentially.
  constexpr long kLeastSpans = 20;   // Of that distance in the warm-up, so that its later half has an ESS of 20.
  constexpr long kMostSpans = 8;     // Of the cap. A chain that needs more is better spent on its draws.
  Values history(sampler.schema().draw.size());
  for (long end = length.least_warmup;; end *= 2) {
    while (std::cmp_less(iteration, end)) {
      sampler.advance({iteration++, /*adapting=*/true});
      const Values draw = sampler.draw();
      for (std::size_t i = 0; i < draw.size(); ++i) history[i].insert(history[i].end(), draw[i].begin(), draw[i].end());
    }
    const long thinning = std::lround(kTimesApart * autocorrelation_time(sampler.schema(), history, end));
    if (end >= std::min(kLeastSpans * thinning, kMostSpans * length.most_thinning)) return thinning;
  }
}

/// Whether what a probability speaks of holds at a site. It reads the simulated values, and not the sampler's own rule.
bool holds(const std::string& probability, const Arrays& truth, std::size_t site) {
  constexpr int kFirstDivergentClass = 2;
  if (probability == "site_p_divergent") return truth.at("site_class")[site] >= kFirstDivergentClass;
  if (probability != "site_p_positive") throw std::logic_error("the truth of " + probability + " is not known");
  return truth.at(truth.contains("site_omega_star") ? "site_omega_star" : "site_omega")[site] > 1;
}

Forecasts forecasts_of(const std::string& probability, const std::vector<Arrays>& states, const Arrays& truth) {
  const std::size_t half = states.size() / 2;
  Forecasts sites(states.front().at(probability).size());
  for (std::size_t site = 0; site < sites.size(); ++site) {
    sites[site].is_true = holds(probability, truth, site);
    for (std::size_t draw = 0; draw < 2 * half; ++draw)
      sites[site].halves[draw / half] += states[draw].at(probability)[site] / static_cast<double>(half);
  }
  return sites;
}

}  // namespace

Replicate run_replicate(const Model& model, const Analysis& analysis, const ChainLength& length, ChainKey key) {
  Stream stream = Randomness(key.seed, key.chain, 0).stream();
  const auto [truth, sampler] = simulate_and_start(model, analysis, key, stream);
  std::uint64_t iteration = 0;
  const long wanted = warm_up(*sampler, length, iteration);
  Replicate replicate;
  replicate.thinning = std::min(wanted, length.most_thinning);
  replicate.is_capped = wanted > length.most_thinning;

  std::map<std::string, std::vector<double>> draws;
  std::vector<Arrays> states;
  for (long draw = 0; draw < length.draws; ++draw) {
    for (long step = 0; step < replicate.thinning; ++step) sampler->advance({iteration++});
    for (const auto& [name, value] : quantities_of(*sampler, states.emplace_back(state_of(*sampler)))) {
      if (!std::isfinite(value)) throw std::runtime_error("a draw of " + name + " is not finite");
      draws[name].push_back(value);
    }
  }

  const Arrays true_state = state_of(*truth);
  const Quantities truths = quantities_of(*truth, true_state);
  replicate.tree_length = truths.at("tree_length");
  for (const auto& [name, value] : truths) {
    // A simulation may also tell what a run does not report, such as the class of a site.
    if (draws.contains(name)) replicate.ranks[name] = rank_among(value, draws.at(name), stream);
  }
  for (const Variable& variable : sampler->schema().state) {
    if (variable.monitor == Monitor::kProbability)
      replicate.forecasts[variable.name] = forecasts_of(variable.name, states, true_state);
  }
  return replicate;
}

}  // namespace codonbayes
