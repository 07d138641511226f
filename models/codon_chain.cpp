#include "codon_chain.hpp"

#include <cmath>
#include <string>
#include <utility>

#include "codonbayes/blocks/augmented_data.hpp"
#include "codonbayes/blocks/predictors.hpp"
#include "codonbayes/phylo/simulation.hpp"
#include "prior_only.hpp"

namespace codonbayes {
namespace {

class CodonChain final : public DeclaredSampler {
 public:
  CodonChain(const CodonParts& parts, const Analysis& analysis, ChainKey key)
      : DeclaredSampler(analysis.fixed),
        key_(key),
        graph_(analysis.data.code),
        branches_(parts.branches.make(declared(), analysis)),
        data_(declared(), branches_->tree(), analysis.data, [this] { return processes(); }),
        mutation_(declared(), analysis.settings, graph_),
        profiles_(parts.profiles.make(declared(), analysis)),
        omegas_(parts.omegas.make(declared(), analysis)) {
    for (const auto& output : parts.outputs)
      output(declared(), {mutation_, *profiles_, *omegas_, *branches_, data_.histories()});
    declared().refuse_unknown_fixed();
  }

  void advance(Step step) override {
    Randomness random(key_.seed, key_.chain, step.iteration);
    if (!data_.histories().drawn()) start(random);
    constexpr int kManySweeps = 30;
    data_.iterate(
        step.adapting, random, [&] { update_parameters(step.adapting, random); },
        profiles_->sweeps_in_round(1) >= kManySweeps);
  }

  static double log_likelihood(const CodonParts& parts, Analysis analysis) {
    // Where the profiles are not flat, the output `site_omega` includes what they predict.
    const std::string name = analysis.data.profiles.empty() ? "site_omega" : "site_omega_star";
    const auto by_site = analysis.fixed.extract(name);
    CodonChain chain(parts, analysis, {});
    chain.profiles_->require_fixed();
    SiteOmegas& omegas = *chain.omegas_;
    if (by_site) omegas.assign_by_site(name, by_site.mapped());
    const OmegaLaw law = by_site ? OmegaLaw{} : omegas.fixed_law();
    chain.mutation_.require_fixed();
    chain.branches_->take_given_values();
    if (by_site) return chain.data_.log_likelihood();
    return law.log_likelihood([&](double omega) {
      omegas.assign_to_all(omega);
      return site_log_likelihoods(chain.data_.histories().trees(), chain.processes(), Precision::kFull);
    });
  }

  static Simulation simulate(const CodonParts& parts, Analysis analysis, std::uint64_t seed) {
    Randomness random = Randomness::for_simulation(seed);
    Stream stream = random.stream();
    parts.branches.before_simulation(analysis);
    CodonChain prior(parts, analysis, {});
    prior.mutation_.draw_from_prior(stream);
    prior.profiles_->draw_from_prior(stream);
    prior.omegas_->draw_from_prior(stream);
    prior.branches_->draw_from_prior(stream);
    prior.branches_->write_tips(analysis.data);
    auto histories =
        simulate_sites(prior.branches_->tree(), prior.processes(), random.family(), analysis.data.alignment);

    auto truth = std::make_unique<CodonChain>(parts, analysis, ChainKey{});
    truth->restore(prior.checkpoint());
    truth->data_.adopt(std::move(histories), random);
    return {std::move(analysis.data), prior.branches_->reported_tree(), std::move(truth)};
  }

 private:
  void start(Randomness& random) {
    Stream stream = random.stream();
    mutation_.start(stream);
    profiles_->start(key_.chain, stream);
    omegas_->start(stream);
    branches_->start(stream);
    data_.redraw(/*adapting=*/true, random);
  }

  void update_parameters(bool adapting, Randomness& random) {
    Stream stream = random.stream();
    const std::vector<double> omegas = omegas_->by_site();
    branches_->update({data_.histories(), mutation_.process(), *profiles_, omegas}, adapting, stream);
    SiteStatistics sites(data_.histories(), graph_, branches_->lengths(), branches_->effects());
    sites.set_omegas(omegas);
    mutation_.update(sites, *profiles_, stream);

    // A higher omega and sharper profiles explain the same substitutions, so the two take many turns.
    const CodonMutation mutation = mutation_.process();
    const OmegaChoice choice = omegas_->choice();
    const int sweeps = profiles_->sweeps_in_round(omegas_->can_move() ? 1.5 : 1);
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      if (omegas_->can_move() && sweep % 2 == 0) {
        omegas_->update(sites.for_omega(profiles_->table(mutation, sites.levels()), profiles_->site_column()), stream);
        sites.set_omegas(omegas_->by_site());
      }
      profiles_->allocate(sites, mutation, choice, random);
      if (!choice.values.empty()) sites.set_omegas(omegas_->by_site());
      profiles_->move_columns(sites, mutation, random);
    }
    profiles_->end_round(sites, mutation, stream);
  }

  [[nodiscard]] SiteProcesses processes() const {
    std::vector<int> site_group(profiles_->site_column().begin(), profiles_->site_column().end());
    const int sites = static_cast<int>(site_group.size());
    const bool none_share = profiles_->columns() == sites || omegas_->classes() == sites;
    for (int site = 0; site < sites; ++site)
      site_group[site] = none_share ? site : site_group[site] * omegas_->classes() + omegas_->site_class()[site];
    const auto selection = [this](int site) {
      return Selection{profiles_->log_profile(profiles_->site_column()[site]), {.omega = omegas_->at(site)}};
    };
    return branches_->effects().processes(mutation_.process(), std::move(site_group), selection, branches_->lengths());
  }

  ChainKey key_;
  CodonGraph graph_;
  std::unique_ptr<Branches> branches_;
  AugmentedData data_;
  NucleotideMutation mutation_;
  std::unique_ptr<SiteProfiles> profiles_;
  std::unique_ptr<SiteOmegas> omegas_;
};

}  // namespace

Model codon_model(Model model, const CodonParts& parts) {
  model.options = NucleotideMutation::options();
  for (const auto& list : {parts.profiles.options, parts.omegas.options, parts.branches.options})
    model.options.insert(model.options.end(), list.begin(), list.end());
  model.options.push_back(prior_only_option());

  model.make_sampler = [parts](const Analysis& analysis, ChainKey key) {
    return std::make_unique<CodonChain>(parts, as_sampled(analysis), key);
  };
  model.log_likelihood = [parts](const Analysis& analysis) {
    return CodonChain::log_likelihood(parts, with_data(analysis));
  };
  model.simulate = [parts](const Analysis& analysis, std::uint64_t seed) {
    return CodonChain::simulate(parts, with_data(analysis), seed);
  };
  model.make_predictor = [parts](const Analysis& analysis) -> std::unique_ptr<Predictor> {
    if (is_prior_only(analysis)) return nullptr;
    Declarations declared(analysis.fixed);
    return make_codon_predictor(analysis.data, analysis.settings, *parts.branches.make(declared, analysis));
  };

  // Each site's symbols, history and statistics; the rates and series of the branches; the tables of the profiles, on
  // as many levels of Ne as warm-up reaches; and some 256 thinned states, which are held twice while they are written.
  model.bytes_per_chain = [levels = model.uses_root ? 20U : 1U](const Analysis& analysis) {
    const std::size_t sites = analysis.data.alignment.sites;
    const std::size_t nodes = analysis.data.tree.nodes.size();
    const auto profiles = analysis.data.profiles.empty() ? static_cast<std::size_t>(8 * std::sqrt(sites)) : sites;
    const std::size_t states = 4096 * (sites + 5 * profiles);
    return sites * (1000 + 10 * nodes) + levels * (200 * sites + 5000 * nodes + 4000 * profiles) + states;
  };
  return model;
}

}  // namespace codonbayes
