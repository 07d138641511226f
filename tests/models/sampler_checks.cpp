#include "sampler_checks.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "codonbayes/diagnostics/convergence.hpp"
#include "codonbayes/numeric/parallel.hpp"
#include "codonbayes/numeric/random.hpp"
#include "codonbayes/phylo/history.hpp"
#include "codonbayes/phylo/site_trees.hpp"
#include "support/sample_mean.hpp"

namespace codonbayes {
namespace {

/// The draw, and the first and last element of each per-site or per-component state.
Quantities observe(const Sampler& sampler) {
  Quantities quantities = named_draw(sampler);
  const Values state = sampler.state();
  const auto& variables = sampler.schema().state;
  for (std::size_t i = 0; i < variables.size(); ++i) {
    const Variable& variable = variables[i];
    if (variable.dimensions.empty()) quantities[variable.name] = state[i][0];
    // A site's counts follow its data too closely to show whether they move.
    const bool is_count = variable.column == "synonymous" || variable.column == "nonsynonymous";
    if (variable.table == "sites" && variable.indexed_by.empty() && !is_count)
      quantities["first " + variable.name] = state[i][0];
    if (variable.indexed_by.empty()) continue;
    const auto& rows = state[std::ranges::find(variables, variable.indexed_by, &Variable::name) - variables.begin()];
    const std::size_t width = sampler.schema().size_of(variable);
    quantities["first site's " + variable.name] = state[i][static_cast<std::size_t>(rows.front()) * width];
    quantities["first and last sites share " + variable.name] = rows.front() == rows.back() ? 1 : 0;
  }
  return quantities;
}

// Ranks keep heavy tails from spoiling the standard errors.
void expect_same_law(const std::string& name, const std::vector<double>& before, const std::vector<double>& after) {
  std::vector<double> pooled = before;
  pooled.insert(pooled.end(), after.begin(), after.end());
  std::ranges::sort(pooled);
  if (pooled.front() == pooled.back()) return;
  const auto centred_rank = [&](double value) {
    const auto [low, high] = std::equal_range(pooled.begin(), pooled.end(), value);
    return static_cast<double>((low - pooled.begin()) + (high - pooled.begin())) / static_cast<double>(pooled.size()) -
           1;
  };
  SampleMean location;
  SampleMean spread;
  SampleMean moved;
  for (std::size_t i = 0; i < before.size(); ++i) {
    const double old_rank = centred_rank(before[i]);
    const double new_rank = centred_rank(after[i]);
    location.add(new_rank - old_rank);
    spread.add(new_rank * new_rank - old_rank * old_rank);
    moved.add(before[i] != after[i] ? 1 : 0);
  }
  EXPECT_TRUE(location.agrees_with(0)) << "location of " << name;
  EXPECT_TRUE(spread.agrees_with(0)) << "spread of " << name;
  EXPECT_GT(moved.mean(), 0.05) << name;
}

/// Blanks the same tips whatever the data, and ends each history of a checkpoint where its data now end.
void hide_tips(Dataset& data, std::vector<double>& histories) {
  for (std::size_t site = 0; site < data.alignment.sites; ++site) {
    for (std::size_t taxon = 0; taxon < data.alignment.taxa.size(); ++taxon) {
      if ((site + 2 * taxon + site * taxon / 3) % 5 < 2) data.alignment.at(taxon, site) = kMissing;
    }
  }
  const SiteTrees trees(data.tree, data.alignment, data.code);
  std::vector<double> kept;
  auto next = histories.begin();
  for (int site = 0; site < trees.sites(); ++site) {
    std::vector<double> codons(trees.nodes(), *next++);
    const auto events = static_cast<std::ptrdiff_t>(*next++);
    const auto end = next + 4 * events;
    std::vector<double> seen;
    for (int node = 1; node < trees.nodes(); ++node) {
      const int parent = trees.parent(node);
      const bool has_data = trees.symbols(site)[node] != kMissing;
      codons[node] = codons[parent];
      if (!has_data && (parent == 0 || trees.symbols(site)[parent] != kMissing))
        seen.insert(seen.end(), {1.0 * node, 0, codons[node], 1.0 * kUnobserved});
      for (; next != end && *next == node; next += 4) {
        if (has_data) seen.insert(seen.end(), next, next + 4);
        codons[node] = next[3];
      }
    }
    kept.insert(kept.end(), {codons[0], static_cast<double>(seen.size()) / 4});
    kept.insert(kept.end(), seen.begin(), seen.end());
  }
  histories = kept;
}

Values draws_of(Sampler& sampler, std::uint64_t first, std::uint64_t end) {
  Values all;
  for (std::uint64_t iteration = first; iteration < end; ++iteration) {
    sampler.advance({iteration, iteration < 4});
    for (const Values& values : {sampler.draw(), sampler.state()}) all.insert(all.end(), values.begin(), values.end());
  }
  for (const Acceptance& acceptance : sampler.acceptance()) all.push_back(acceptance.rate);
  return all;
}

}  // namespace

const Model& model_named(const std::string& name) { return *std::ranges::find(models(), name, &Model::name); }

std::vector<Profile> random_profiles(std::size_t sites, double shape) {
  Stream stream = Randomness(1, 0, 0).stream();
  std::vector<Profile> profiles(sites);
  for (Profile& profile : profiles) {
    stream.fill_dirichlet(shape, profile);
    for (double& value : profile) value = std::max(value, 1e-12);
  }
  return profiles;
}

PriorMean share_below(const std::string& name, double cut, double probability) {
  return {name, [=](const Quantities& draw) { return draw.at(name) < cut ? 1.0 : 0.0; }, probability};
}

Quantities named_draw(const Sampler& sampler) {
  Quantities quantities;
  const Values draw = sampler.draw();
  for (std::size_t i = 0; i < draw.size(); ++i) {
    const std::vector<std::string> names = sampler.schema().element_names(sampler.schema().draw[i]);
    for (std::size_t element = 0; element < names.size(); ++element) quantities[names[element]] = draw[i].at(element);
  }
  return quantities;
}

void expect_joint_law_is_kept(const Model& model, const Analysis& analysis, int replicates, int iterations,
                              bool with_gaps) {
  std::map<std::string, std::vector<double>> before;
  std::map<std::string, std::vector<double>> after;
  for (int replicate = 0; replicate < replicates; ++replicate) {
    const Simulation simulation = model.simulate(analysis, replicate);
    Analysis simulated = analysis;
    simulated.data = simulation.data;
    Arrays truth = simulation.truth->checkpoint();
    if (with_gaps) hide_tips(simulated.data, truth.at("histories"));
    const auto sampler = model.make_sampler(simulated, {.seed = static_cast<std::uint64_t>(replicate)});
    sampler->restore(truth);
    for (const auto& [name, value] : observe(*sampler)) before[name].push_back(value);
    for (int iteration = 0; iteration < iterations; ++iteration)
      sampler->advance({static_cast<std::uint64_t>(iteration)});
    for (const auto& [name, value] : observe(*sampler)) after[name].push_back(value);
  }
  for (const Trait& trait : analysis.data.traits) {
    for (std::size_t taxon = 0; taxon < trait.values.size(); ++taxon) {
      if (std::isnan(trait.values[taxon])) continue;
      const std::string observed = fmt::format("traits[{},{}]", analysis.data.alignment.taxa[taxon], trait.name);
      EXPECT_EQ(before.at(observed), after.at(observed));
      before.erase(observed);
    }
  }
  if (with_gaps) before.erase("lnL_capped");  // The checkpoint has that of the whole data.
  for (const auto& [name, values] : before) expect_same_law(name, values, after[name]);
}

void expect_prior_means(const Model& model, const Analysis& analysis, int iterations,
                        const std::vector<PriorMean>& means) {
  constexpr int kChains = 4;
  const int warmup = iterations / 10;
  std::vector<ChainDraws> draws(means.size(), ChainDraws(kChains));
  for (std::uint64_t chain = 0; chain < kChains; ++chain) {
    const auto sampler = model.make_sampler(analysis, {.seed = 1, .chain = chain});
    for (int iteration = 0; iteration < warmup + iterations; ++iteration) {
      sampler->advance({static_cast<std::uint64_t>(iteration), iteration < warmup});
      if (iteration < warmup) continue;
      const Quantities quantities = named_draw(*sampler);
      for (std::size_t i = 0; i < means.size(); ++i) draws[i][chain].push_back(means[i].of(quantities));
    }
  }
  for (std::size_t i = 0; i < means.size(); ++i) {
    SampleMean sample;
    for (const auto& chain : draws[i]) {
      for (const double value : chain) sample.add(value);
    }
    EXPECT_NEAR(sample.mean(), means[i].expected, kStandardErrors * mean_standard_error(draws[i])) << means[i].name;
    // A chain that hardly moves would pass on a wide error.
    EXPECT_GT(diagnose(draws[i]).ess_bulk, 200) << means[i].name;
  }
}

void expect_reproducible(const Model& model, const Analysis& analysis) {
  const ChainKey key{.seed = 7, .chain = 1};
  const auto unbroken = model.make_sampler(analysis, key);
  const Values early = draws_of(*unbroken, 0, 3);
  const Values late = draws_of(*unbroken, 3, 7);

  with_threads(3, [&] {
    const auto first = model.make_sampler(analysis, key);
    first->restore(model.make_sampler(analysis, key)->checkpoint());
    EXPECT_EQ(draws_of(*first, 0, 3), early);
    const auto second = model.make_sampler(analysis, key);
    second->restore(first->checkpoint());
    EXPECT_EQ(second->draw(), first->draw());
    EXPECT_EQ(draws_of(*second, 3, 7), late);
  });
  EXPECT_NE(draws_of(*model.make_sampler(analysis, {.seed = 7, .chain = 3}), 0, 3), early);
}

}  // namespace codonbayes
