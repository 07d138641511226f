#include "define_omega_model.hpp"

#include <cmath>

#include "codonbayes/blocks/declarations.hpp"
#include "codonbayes/blocks/omega_objective.hpp"
#include "codonbayes/phylo/simulation.hpp"

namespace codonbayes {
namespace {

/// The values behind a simulation, with each site's class and its omega on the first marked branches, if any.
class TrueValues final : public DeclaredSampler {
 public:
  TrueValues(const Estimates& estimates, const ClassTable& classes, const std::vector<int>& site_class)
      : DeclaredSampler({}) {
    for (const auto& [name, value] : estimates.values)
      declared().derived_scalar({name, ""}, [held = value] { return held; });
    std::vector<std::string> labels;
    std::vector<double> omegas;
    std::vector<double> alphas;
    std::vector<std::size_t> omega_class;
    for (const int one : site_class) {
      const std::vector<int>& places = classes.sites[one].omega;
      alphas.push_back(classes.alpha(one));
      omega_class.push_back(one / classes.alphas.size());
      labels.push_back(std::to_string(labels.size() + 1));
      omegas.push_back(classes.omegas[places[classes.sites.size() > 1 && places.size() > 1 ? 1 : 0]]);
    }
    declared().dimension("site", labels);
    const auto add_column = [&](const std::string& name, const std::vector<double>& values) {
      declared().thinned(
          {.name = "site_" + name, .description = "", .dimensions = {"site"}, .table = "sites", .column = name},
          [values] { return values; });
    };
    if (classes.sites.size() == 1) return;
    add_column("class", vector_of<double>(omega_class));
    add_column("omega", omegas);
    if (classes.alphas.size() > 1) add_column("synonymous_rate", alphas);
  }

  void advance(Step /*step*/) override {}
};

Simulation simulate(const OmegaAnalysis& analysis, std::uint64_t seed) {
  const Estimates given = analysis.given_values();
  const OmegaProcess process = analysis.process(given);
  Randomness random(seed, 0, 0);
  Stream stream = random.stream();
  std::vector<double> weights;
  for (const auto& site : process.classes.sites) weights.push_back(site.weight);
  std::vector<int> site_class(analysis.data.alignment.sites);
  for (int& one : site_class) one = stream.pick(weights);

  const auto fill = [&](int site, GroupProcess& group) {
    group.root = process.rates.frequencies;
    group.tables.clear();
    for (const int place : process.classes.sites[site_class[site]].omega)
      group.tables.push_back(process.classes.rates_at(process.rates, place));
  };
  Dataset data = analysis.data;
  simulate_sites(data.tree, {site_class, analysis.omega.branch_class, process.times, fill}, random.family(),
                 data.alignment);
  return {std::move(data), analysis.data.tree, std::make_unique<TrueValues>(given, process.classes, site_class)};
}

}  // namespace

Model define_omega_model(std::string name, std::string description, std::function<OmegaModel(const Tree&)> declare,
                         RateFamily rates) {
  Model model{.name = std::move(name), .description = std::move(description), .options = rates.options, .tables = {}};
  if (rates.offers_synonymous_classes) {
    model.options.push_back({"synonymous-classes", 1L, "classes of sites with their own synonymous rates", 1, 10});
  }
  const auto bind = [declare = std::move(declare), rates = std::move(rates)](const Analysis& analysis) {
    const long classes =
        rates.offers_synonymous_classes ? std::get<long>(analysis.settings.at("synonymous-classes")) : 1;
    return OmegaAnalysis(analysis.data, rates.declare(analysis),
                         with_synonymous_rates(declare(analysis.data.tree), static_cast<int>(classes)), analysis.fixed);
  };
  model.make_objective = [bind](const Analysis& analysis) { return make_omega_objective(bind(analysis)); };
  model.simulate = [bind](const Analysis& analysis, std::uint64_t seed) { return simulate(bind(analysis), seed); };
  model.log_likelihood = [bind](const Analysis& analysis) {
    const OmegaAnalysis bound = bind(analysis);
    const OmegaProcess process = bound.process(bound.given_values());
    return OmegaLikelihood(bound.data.tree, bound.omega.branch_class, bound.data.alignment, bound.data.code, process)
        .log_likelihood(process, nullptr);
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
