#include "define_omega_model.hpp"

#include <algorithm>
#include <cmath>

#include "codonbayes/blocks/omega_sampler.hpp"
#include "codonbayes/blocks/predictors.hpp"
#include "codonbayes/core/error.hpp"
#include "codonbayes/objectives/omega_objective.hpp"
#include "prior_only.hpp"
#include "tree_model.hpp"

namespace codonbayes {
namespace {

/// Enough for any model to show which kinds of parameters it has.
Tree smallest_marked_tree() {
  return {{{.name = "root"}, {.parent = 0, .name = "first"}, {.parent = 0, .name = "second", .mark = 1}}};
}

/// Each site's symbols, history and statistics; the series of the branches; the tables and tips' powers of their
/// classes.
std::size_t bytes_per_chain(const OmegaAnalysis& analysis) {
  const std::size_t nodes = analysis.data.tree.nodes.size();
  const std::size_t branch_classes = std::ranges::max(analysis.omega.branch_class) + 1;
  return analysis.data.alignment.sites * (1000 + 10 * nodes) + 5000 * nodes + 100'000 * branch_classes;
}

void refuse_layout(const Analysis& analysis) {
  if (!needs_layout(analysis.data, analysis.settings)) return;
  throw InputError({analysis.data.partitions.empty() ? "--clock" : "--partitions"},
                   "a codon model has partitions and clocks only by maximum likelihood",
                   "use 'codonbayes fit', or for dates run --model node-omega");
}

}  // namespace

Model define_omega_model(std::string name, std::string description, std::function<OmegaModel(const Tree&)> declare,
                         RateFamily rates) {
  Model model{.name = std::move(name), .description = std::move(description), .options = rates.options, .tables = {}};
  if (rates.offers_synonymous_classes) {
    model.options.push_back({"synonymous-classes", 1L, "classes of sites with their own synonymous rates", 1, 10});
  }
  const OmegaModel example = declare(smallest_marked_tree());
  const auto omega_of = [declare = std::move(declare),
                         splits = rates.offers_synonymous_classes](const Analysis& analysis) {
    const long classes = splits ? std::get<long>(analysis.settings.at("synonymous-classes")) : 1;
    return with_synonymous_rates(declare(analysis.data.tree), static_cast<int>(classes));
  };
  add_tree_model(model, [omega_of, rates](const Analysis& analysis) {
    const auto rates_of = [rates, settings = analysis.settings](const Dataset& data, const Arrays& fixed) {
      return rates.declare({data, settings, fixed});
    };
    return make_omega_objective(with_data(analysis).data, analysis.settings, analysis.fixed, rates_of,
                                omega_of(analysis));
  });
  const auto bind = [omega_of, rates = std::move(rates)](const Analysis& analysis) {
    refuse_layout(analysis);
    return OmegaAnalysis(analysis.data, rates.declare(analysis), omega_of(analysis), analysis.fixed);
  };
  model.simulate = [bind, in_partitions = model.simulate](Analysis analysis, std::uint64_t seed) {
    if (needs_layout(analysis.data, analysis.settings)) return in_partitions(analysis, seed);
    const OmegaPriorChoices prior(analysis.settings, analysis.fixed);
    OmegaAnalysis bound = bind(with_data(analysis));
    std::unique_ptr<Sampler> truth = simulate_omega_model(bound, prior, seed);
    analysis.data.alignment = std::move(bound.data.alignment);
    return Simulation{std::move(analysis.data), std::move(bound.data.tree), std::move(truth)};
  };
  if (example.tests_each_site) return model;

  for (const Option& option : omega_prior_options(example)) model.options.push_back(option);
  model.options.push_back(prior_only_option());
  model.make_sampler = [bind](const Analysis& given, ChainKey key) {
    Analysis analysis = as_sampled(given);
    const OmegaPriorChoices prior(analysis.settings, analysis.fixed);
    return make_omega_sampler(bind(analysis), prior, key);
  };
  model.make_predictor = [bind](Analysis analysis) -> std::unique_ptr<Predictor> {
    if (is_prior_only(analysis)) return nullptr;
    const OmegaPriorChoices prior(analysis.settings, analysis.fixed);
    return make_omega_predictor(bind(analysis), prior.settings);
  };
  model.bytes_per_chain = [bind](const Analysis& analysis) {
    return bytes_per_chain(bind({analysis.data, analysis.settings}));
  };
  return model;
}

double grid_value(int bin, double lower, double upper) { return lower + (upper - lower) * (bin + 0.5) / kGridBins; }

std::array<double, 3> grid_shares(int triangle) {
  // Row r holds 2r + 1 triangles, which point up and down in turn.
  const int row = static_cast<int>(std::sqrt(triangle));
  const int place = triangle - row * row;
  const int first = 1 + place / 2 * 3 + place % 2;
  const int second = 1 + (kGridBins - 1 - row) * 3 + place % 2;
  constexpr double kWhole = 3 * kGridBins;
  return {first / kWhole, second / kWhole, (kWhole - first - second) / kWhole};
}

Nesting null_at(std::string null, NamedValues values, bool on_boundary) {
  return {std::move(null), [values = std::move(values)](NamedValues& all) { all.insert(values.begin(), values.end()); },
          on_boundary};
}

Nesting equal_omegas(const std::vector<BoundedParameter>& omegas) {
  return {"m0", [omegas](NamedValues& values) {
            for (const BoundedParameter& omega : omegas) values[omega.name] = values.at("omega");
          }};
}

}  // namespace codonbayes
