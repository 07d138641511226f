#include "codonbayes/blocks/omega_sampler.hpp"

#include <algorithm>
#include <cmath>

#include "branch_classes.hpp"
#include "class_process.hpp"
#include "codonbayes/blocks/augmented_data.hpp"
#include "codonbayes/blocks/branches.hpp"
#include "codonbayes/phylo/simulation.hpp"
#include "omega_outputs.hpp"
#include "site_classes.hpp"

namespace codonbayes {
namespace {

/// At one substitution per nucleotide in a unit of time, if omega is 1.
void put_on_mutation_scale(NeutralRates& rates) {
  // Where only one codon occurs nothing flows, and any scale will do.
  const double flow = rates.flow(rates.synonymous) + rates.flow(rates.nonsynonymous);
  const double factor = flow > 0 ? 3 / flow : 1;
  for (RateTable* table : {&rates.synonymous, &rates.nonsynonymous}) {
    for (auto& move : table->move) {
      for (double& rate : move) rate *= factor;
    }
    for (double& rate : table->exit) rate *= factor;
  }
}

class OmegaChain final : public DeclaredSampler {
 public:
  OmegaChain(OmegaAnalysis analysis, const OmegaPriorChoices& prior, ChainKey key)
      : DeclaredSampler(prior.fixed),
        model_(std::move(analysis)),
        key_(key),
        rate_prior_(model_.rates.parameters, model_.fixed, prior.settings, /*share_shape=*/1),
        rate_point_(rate_prior_.size()),
        rate_walk_(declared(), "rate_walk", rate_point_.size()),
        branches_(declared(), model_.omega, model_.data.tree, model_.fixed, prior.settings, values_),
        classes_(declared(), model_.omega, model_.fixed, prior.settings, model_.data.alignment.sites, values_),
        data_(declared(), branches_.tree(), model_.data, [this] { return processes(); }),
        lengths_(branches_.tree().size()) {
    declared().hidden("rate_point", rate_point_);
    declared().on_restore([this] { refresh(); });
    refresh();
    declare_omega_outputs(declared(), {model_, values_, branches_, classes_, lengths_, [this] { return current(); }});
  }

  void advance(Step step) override {
    Randomness random(key_.seed, key_.chain, step.iteration);
    if (!data_.histories().drawn()) start(random);
    data_.iterate(step.adapting, random, [&] {
      Stream stream = random.stream();
      branches_.stretch(classes_.update(current(), branches_.prior_of_stretch(), step, stream));
      update_rates(step.adapting, stream);
      branches_.slide_nodes(current(), data_.histories(), stream);
      branches_.update(branch_totals(current()), stream);
      if (!classes_.omega_varies()) classes_.refresh();
      refresh_lengths();
    });
  }

  static std::unique_ptr<Sampler> simulate(OmegaAnalysis& analysis, const OmegaPriorChoices& choices,
                                           std::uint64_t seed) {
    Randomness random = Randomness::for_simulation(seed);
    OmegaChain prior(analysis, choices, {});
    prior.draw_from_prior(random);
    const Tree& tree = prior.branches_.tree();
    auto histories = simulate_sites(tree, prior.processes(), random.family(), analysis.data.alignment);

    auto truth = std::make_unique<OmegaChain>(analysis, choices, ChainKey{});
    truth->restore(prior.checkpoint());
    truth->data_.adopt(std::move(histories), random);
    declare_true_classes(truth->declared(), truth->classes_);
    if (!tree.has_lengths()) {
      analysis.data.tree = tree;
      for (int node = 1; node < tree.size(); ++node) analysis.data.tree.nodes[node].length = prior.lengths_[node];
    }
    return truth;
  }

 private:
  [[nodiscard]] ClassedHistories current() const {
    return {data_.histories(),     model_.data.code,         rates_,           classes_.table(),
            classes_.site_class(), branches_.branch_class(), branches_.times()};
  }

  NeutralRates rates_at(const Point& point) {
    rate_prior_.decode(point, values_);
    NeutralRates rates = model_.rates.rates(values_);
    put_on_mutation_scale(rates);
    return rates;
  }

  void refresh() {
    rates_ = rates_at(rate_point_);
    branches_.refresh();
    classes_.refresh();
    refresh_lengths();
  }

  void refresh_lengths() {
    mean_rates_ = classes_.table().mean_rates(rates_);
    for (std::size_t node = 1; node < lengths_.size(); ++node)
      lengths_[node] = branches_.times()[node] * mean_rates_[branches_.branch_class()[node]];
  }

  void start(Randomness& random) {
    Stream stream = random.stream();
    std::ranges::copy(rate_prior_.start_near({}, stream), rate_point_.begin());
    branches_.start(stream);
    classes_.start(stream);
    refresh();
    data_.redraw(/*adapting=*/true, random);
  }

  void draw_from_prior(Randomness& random) {
    Stream stream = random.stream();
    std::ranges::copy(rate_prior_.draw(stream), rate_point_.begin());
    branches_.draw_from_prior(stream);
    classes_.draw_from_prior(stream);
    refresh();
    if (branches_.tree().has_lengths()) branches_.take_given_lengths(mean_rates_);
    refresh_lengths();
  }

  void update_rates(bool adapting, Stream& stream) {
    if (rate_point_.empty()) return;
    const CodonTotals totals(current());
    Walker walker(rate_point_, [&](const Point& point) {
      const double prior = rate_prior_.log_density(point);
      return std::isinf(prior) ? prior : prior + totals.log_likelihood(rates_at(point));
    });
    rate_walk_.sweep(walker, adapting, stream);
    walker.leap(stream.below(static_cast<int>(rate_point_.size())), stream);
    std::ranges::copy(walker.point(), rate_point_.begin());
    rates_ = rates_at(rate_point_);
  }

  // Histories do not depend on the unit of length. In substitutions per codon, a branch of high omega does not raise
  // the rate at which all others are uniformized.
  [[nodiscard]] SiteProcesses processes() const {
    const auto fill = [this](int site, GroupProcess& process) {
      fill_class_process(rates_, classes_.table(), mean_rates_, classes_.site_class()[site], process);
    };
    return {vector_of<int>(classes_.site_class()), vector_of<int>(branches_.branch_class()), lengths_, fill};
  }

  OmegaAnalysis model_;
  ChainKey key_;
  NamedValues values_;
  ParameterPrior rate_prior_;
  Point rate_point_;
  AdaptiveWalk rate_walk_;
  NeutralRates rates_;
  BranchClasses branches_;
  SiteClasses classes_;
  AugmentedData data_;
  std::vector<double> mean_rates_;  ///< By class of branches.
  std::vector<double> lengths_;     ///< By node, in substitutions per codon.
};

std::vector<Option> prior_options(bool omega, bool selection, bool weights) {
  std::vector<Option> options = LengthPrior::options();
  if (omega) {
    options.push_back({"prior-omega-median", 0.3, "median of the log-normal prior on each free omega", 1e-3, 1});
    options.push_back({"prior-omega-log-sd", 1.5, "standard deviation of its logarithm", 0.05, 3});
  }
  if (selection) {
    options.push_back(
        {"prior-selection-probability", 0.5, "probability that an omega of at least 1 is not exactly 1", 1e-3, 1});
    options.push_back({"prior-selection-sd", 6.0, "scale of the half-normal prior on its excess over 1", 0.1, 100});
  }
  if (weights) {
    options.push_back({"prior-weight-shape", 1.0, "shape of the Dirichlet prior on the shares of sites", 0.1, 100});
  }
  return options;
}

}  // namespace

std::vector<Option> omega_prior_options(const OmegaModel& model) {
  const auto has = [&](Prior::Law law) {
    return std::ranges::any_of(model.parameters.scalars, [&](const auto& one) { return one.prior.law == law; });
  };
  return prior_options(has(Prior::Law::kOmega), has(Prior::Law::kSelection), !model.parameters.shares.empty());
}

OmegaPriorChoices::OmegaPriorChoices(Settings given, Arrays& fixed_values) : settings(std::move(given)) {
  for (const Option& option : prior_options(true, true, true)) settings.emplace(option.name, option.default_value);
  fixed.insert(fixed_values.extract(std::string(kLengthMeanName)));
}

std::unique_ptr<Sampler> make_omega_sampler(OmegaAnalysis analysis, const OmegaPriorChoices& prior, ChainKey key) {
  return std::make_unique<OmegaChain>(std::move(analysis), prior, key);
}

std::unique_ptr<Sampler> simulate_omega_model(OmegaAnalysis& analysis, const OmegaPriorChoices& prior,
                                              std::uint64_t seed) {
  return OmegaChain::simulate(analysis, prior, seed);
}

}  // namespace codonbayes
