#include "replicate.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "codonbayes/numeric/random.hpp"

namespace codonbayes {
namespace {

using Quantities = std::map<std::string, double>;

void add_elements(const Schema& schema, const Variable& variable, const std::vector<double>& values, Quantities& to) {
  auto value = values.begin();
  for (const std::string& name : schema.element_names(variable)) to[name] = *value++;
}

/// Everything but the per-site values, of which the first site's first stands for all. Labels of components mean
/// nothing, so they enter only by whether two sites share one.
Quantities quantities_of(const Sampler& sampler) {
  const Schema& schema = sampler.schema();
  Quantities quantities;
  const Values draw = sampler.draw();
  for (std::size_t i = 0; i < draw.size(); ++i) add_elements(schema, schema.draw[i], draw[i], quantities);

  const Values state = sampler.state();
  Arrays by_name;
  for (std::size_t i = 0; i < state.size(); ++i) by_name[schema.state[i].name] = state[i];
  for (const Variable& variable : schema.state) {
    const std::vector<double>& values = by_name.at(variable.name);
    if (std::ranges::count(schema.state, variable.name, &Variable::indexed_by) > 0) {
      quantities["same " + variable.name + " at both ends"] = values.front() == values.back() ? 1 : 0;
    } else if (!variable.indexed_by.empty()) {
      const auto row = static_cast<std::size_t>(by_name.at(variable.indexed_by).front());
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

}  // namespace

Ranks rank_truth(const Model& model, const Analysis& analysis, const ChainLength& length, ChainKey key) {
  // The sampler gets a seed of its own, so it shares no stream with this one.
  Stream stream = Randomness(key.seed, key.chain, 0).stream();
  const std::uint64_t high_bits = stream();
  key.seed = high_bits << 32 | stream();

  const Simulation simulation = model.simulate(analysis, key.seed);
  Analysis simulated = analysis;
  simulated.data = simulation.data;
  const auto sampler = model.make_sampler(simulated, key);

  std::map<std::string, std::vector<double>> draws;
  std::uint64_t iteration = 0;
  for (long step = 0; step < length.warmup; ++step) sampler->advance({iteration++, /*adapting=*/true});
  for (long draw = 0; draw < length.draws; ++draw) {
    for (long step = 0; step < length.thinning; ++step) sampler->advance({iteration++});
    for (const auto& [name, value] : quantities_of(*sampler)) {
      if (!std::isfinite(value)) throw std::runtime_error("a draw of " + name + " is not finite");
      draws[name].push_back(value);
    }
  }

  Ranks ranks;
  for (const auto& [name, truth] : quantities_of(*simulation.truth)) {
    // A simulation may also tell what a run does not report, such as the class of a site.
    if (draws.contains(name)) ranks[name] = rank_among(truth, draws.at(name), stream);
  }
  return ranks;
}

}  // namespace codonbayes
