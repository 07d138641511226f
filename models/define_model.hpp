#pragma once

#include <cmath>
#include <limits>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "codonbayes/models/model.hpp"
#include "codonbayes/phylo/simulation.hpp"

namespace codonbayes {

/// Makes one sampler class serve `run`, `likelihood` and `simulate`. Besides being a Sampler, the class has:
/// - `take_given_values(analysis)`, which sets every parameter of the likelihood or throws InputError;
/// - `draw_from_prior(stream)`, for whatever the inputs leave open;
/// - `tree()`, `processes()` and `data()`, which are those of its histories;
/// - `reported_tree()`, as users see it, with its lengths.
template <typename Chain>
Model define_model(std::string name, std::string description, const std::vector<std::vector<Option>>& option_lists,
                   std::vector<std::string> tables) {
  Model model;
  model.name = std::move(name);
  model.description = std::move(description);
  for (const auto& list : option_lists) model.options.insert(model.options.end(), list.begin(), list.end());
  model.tables = std::move(tables);

  model.make_sampler = [](const Analysis& analysis, ChainKey key) { return std::make_unique<Chain>(analysis, key); };

  model.log_likelihood = [](const Analysis& analysis) {
    Chain chain(analysis, {});
    chain.take_given_values(analysis);
    return chain.data().log_likelihood();
  };

  model.simulate = [](const Analysis& analysis, std::uint64_t seed) {
    // No chain has this number, so a run with the same seed shares no random numbers with its data.
    Randomness random(seed, std::numeric_limits<std::uint64_t>::max(), 0);
    Stream stream = random.stream();
    Chain prior(analysis, {});
    prior.draw_from_prior(stream);
    Analysis simulated = analysis;
    std::vector<History> histories =
        simulate_sites(prior.tree(), prior.processes(), random.family(), simulated.data.alignment);

    auto truth = std::make_unique<Chain>(simulated, ChainKey{});
    truth->restore(prior.checkpoint());
    truth->data().adopt(std::move(histories), random);
    return Simulation{std::move(simulated.data), prior.reported_tree(), std::move(truth)};
  };

  // The symbols of each site's tree, its history with a few copies, and the tables of the profiles.
  model.bytes_per_chain = [](const Analysis& analysis) {
    const std::size_t sites = analysis.data.alignment.sites;
    const std::size_t nodes = analysis.data.tree.nodes.size();
    const std::size_t profiles =
        analysis.data.profiles.empty() ? static_cast<std::size_t>(8 * std::sqrt(sites)) : sites;
    return sites * (1000 + 10 * nodes) + 5000 * nodes + 4000 * profiles;
  };
  return model;
}

}  // namespace codonbayes
