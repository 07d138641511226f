#include <algorithm>
#include <cmath>

#include "codonbayes/blocks/predictors.hpp"
#include "codonbayes/process/fixation.hpp"
#include "mixture_predictor.hpp"
#include "omega_family/class_process.hpp"
#include "omega_family/omega_outputs.hpp"

namespace codonbayes {
namespace {

class OmegaPredictor final : public MixturePredictor {
 public:
  OmegaPredictor(OmegaAnalysis analysis, const BranchClasses& branches)
      : MixturePredictor(branches.tree(), analysis.data),
        model_(std::move(analysis)),
        branch_class_(vector_of<int>(branches.branch_class())) {
    NamedValues all;
    for (const ParameterList* list : {&model_.rates.parameters, &model_.omega.parameters}) {
      for (const BoundedParameter& one : list->scalars) all[one.name] = 0;
      for (const NamedValue& share : list->shares) all[share.name] = 0;
    }
    stored_names_ = names_without_slashes(all);
  }

  [[nodiscard]] std::vector<double> site_log_likelihoods(const StoredState& state) const override {
    return mixture_log_likelihoods(trees(), mixture(state, {}, {}));
  }

  [[nodiscard]] int counted_parameters() const override { return model_.rates.counted; }

  // Under FMutSel a codon's frequency is that of mutation alone times the exponential of its fitness.
  [[nodiscard]] std::vector<FitnessEffect> fitness_effects(const StoredState& state) const override {
    const std::vector<NamedValue>& nucleotides = model_.rates.parameters.shares;
    if (nucleotides.empty()) return {};
    const NamedValues values = values_at(state);
    const NeutralRates rates = model_.rates.rates(values);
    Gtr mutation{};
    for (int base = 0; base < kNucleotides; ++base) mutation.frequencies[base] = values.at(nucleotides[base].name);
    const auto fitness = [&](int codon) { return std::log(rates.frequencies[codon] / mutation.codon_weight(codon)); };
    std::vector<FitnessEffect> effects;
    const CodonGraph graph(model_.data.code);
    for (const CodonGraph::Edge& edge : graph.nonsynonymous_edges()) {
      const double selection = fitness(edge.codon ^ kMoveMasks[edge.move]) - fitness(edge.codon);
      const double fixed = rates.frequencies[edge.codon] * rates.nonsynonymous.move[edge.move][edge.codon];
      effects.push_back({selection, fixed / fixation_factor(selection), fixed});
    }
    return effects;
  }

 private:
  [[nodiscard]] SiteMixture given(const StoredState& state) const override {
    return mixture(state, state.find("site_omega"), state.find("site_synonymous_rate"));
  }

  [[nodiscard]] NamedValues values_at(const StoredState& state) const {
    NamedValues values;
    for (const auto& [name, stored] : stored_names_) values[name] = state.scalar(stored);
    return values;
  }

  /// A run keeps each site's omega and synonymous rate, but not its class. Where they are given, a site has the classes
  /// that are nearest to them, and otherwise all.
  [[nodiscard]] SiteMixture mixture(const StoredState& state, std::span<const double> omegas,
                                    std::span<const double> alphas) const {
    constexpr double kRounding = 1e-12;
    const NamedValues values = values_at(state);
    const NeutralRates rates = model_.rates.rates(values);
    const ClassTable table = model_.omega.classes(values);
    SiteMixture mixture{{}, branch_class_, by_node(state, "branch_length"), {}};
    mixture.fill = [rates, table, mean_rates = table.mean_rates(rates)](int one, GroupProcess& process) {
      fill_class_process(rates, table, mean_rates, one, process);
    };
    std::vector<double> distances(table.sites.size());
    for (int site = 0; site < trees().sites(); ++site) {
      std::ranges::transform(table.sites, distances.begin(), [&](const ClassTable::SiteClass& one) -> double {
        if (one.weight == 0) return INFINITY;
        return (omegas.empty() ? 0 : std::abs(omegas[site] - omega_of(table, one))) +
               (alphas.empty() ? 0 : std::abs(alphas[site] - alpha_of(table, one)));
      });
      const double nearest = *std::ranges::min_element(distances);
      for (int one = 0; one < std::ssize(distances); ++one) {
        if (distances[one] <= nearest + kRounding)
          mixture.terms.push_back({site, one, std::log(table.sites[one].weight)});
      }
    }
    return mixture;
  }

  OmegaAnalysis model_;
  std::vector<int> branch_class_;
  std::map<std::string, std::string> stored_names_;
};

}  // namespace

std::unique_ptr<Predictor> make_omega_predictor(OmegaAnalysis analysis, const Settings& settings) {
  Declarations declared({});
  NamedValues values;
  const BranchClasses branches(declared, analysis.omega, analysis.data.tree, analysis.fixed, settings, values);
  return std::make_unique<OmegaPredictor>(std::move(analysis), branches);
}

}  // namespace codonbayes
