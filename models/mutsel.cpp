// Mutation and selection on site profiles, with one population size and free branch lengths.

#include "codonbayes/blocks/augmented_data.hpp"
#include "codonbayes/blocks/branch_lengths.hpp"
#include "codonbayes/blocks/nucleotide_mutation.hpp"
#include "codonbayes/blocks/site_profiles.hpp"
#include "codonbayes/core/error.hpp"
#include "codonbayes/process/selection.hpp"
#include "define_model.hpp"

namespace codonbayes {
namespace {

// Updates of the parameters in one iteration. Between them the histories are stirred, and at its end redrawn.
constexpr int kRounds = 3;

class MutSel final : public DeclaredSampler {
 public:
  MutSel(const Analysis& analysis, ChainKey key)
      : DeclaredSampler(analysis.fixed),
        key_(key),
        graph_(analysis.data.code),
        lengths_(declared(), analysis.settings, analysis.data.tree),
        branch_class_(tree().size()),
        data_(declared(), tree(), analysis.data, [this] { return processes(); }),
        mutation_(declared(), analysis.settings, graph_),
        profiles_(SiteProfiles::make(declared(), analysis.settings, analysis.data)) {
    declared().derived_scalar(
        {"omega0", "dN/dS that the profiles predict, mean over sites", "", {}, Monitor::kHeadline},
        [this] { return profiles_->mean_over_sites(omega0()); });
    profiles_->declare_by_column(declared(), "omega0", "dN/dS that the profile predicts", [this] { return omega0(); });
    declared().refuse_unknown_fixed();
  }

  void advance(Step step) override {
    Randomness random(key_.seed, key_.chain, step.iteration);
    if (!data_.histories().drawn()) start(random);
    for (int round = 0; round < kRounds; ++round) {
      if (round > 0) data_.stir(random);
      Stream stream = random.stream();
      const CodonMutation before = mutation_.process();
      lengths_.update(
          branch_statistics(data_.histories(), before, profiles_->table(before, {}), profiles_->site_column()), stream);
      const SiteStatistics sites(data_.histories(), graph_, lengths_.values());
      mutation_.update(sites, *profiles_, {}, stream);
      profiles_->update(sites, mutation_.process(), {}, random);
    }
    data_.redraw(step.adapting, random);
  }

  void take_given_values(const Analysis& analysis) {
    if (analysis.data.profiles.empty()) {
      throw InputError({"--profiles"}, "profiles has no value", "give each site's profile with --profiles FILE");
    }
    mutation_.require_fixed();
    lengths_.take_given_values();
  }

  void draw_from_prior(Stream& stream) {
    mutation_.draw_from_prior(stream);
    profiles_->draw_from_prior(stream);
    lengths_.draw_from_prior(stream);
  }

  [[nodiscard]] SiteProcesses processes() const {
    return {profiles_->site_column(), branch_class_, lengths_.values(),
            [this, mutation = mutation_.process()](int column, GroupProcess& process) {
              const Selection selection{profiles_->log_profile(column)};
              process.root = equilibrium(mutation, selection);
              process.tables.resize(1);
              fill_rates(mutation, selection, process.tables[0]);
              process.neutral_exit = mutation.mean_exit;
            }};
  }
  [[nodiscard]] const Tree& tree() const { return lengths_.tree(); }
  [[nodiscard]] Tree reported_tree() const { return lengths_.reported_tree(); }
  [[nodiscard]] AugmentedData& data() { return data_; }

 private:
  void start(Randomness& random) {
    Stream stream = random.stream();
    mutation_.start(stream);
    profiles_->start(key_.chain, stream);
    lengths_.start(stream);
    data_.redraw(/*adapting=*/true, random);
  }

  [[nodiscard]] std::vector<double> omega0() const {
    const CodonMutation mutation = mutation_.process();
    return profiles_->by_column([&](const AminoAcidVector& profile) { return predicted_omega(mutation, {profile}); });
  }

  ChainKey key_;
  CodonGraph graph_;
  BranchLengths lengths_;
  std::vector<int> branch_class_;
  AugmentedData data_;
  NucleotideMutation mutation_;
  std::unique_ptr<SiteProfiles> profiles_;
};

}  // namespace

Model mutsel_model() {
  return define_model<MutSel>("mutsel", "site fitness profiles under mutation and selection",
                              {SiteProfiles::options(), NucleotideMutation::options(), BranchLengths::options()},
                              {"profiles"});
}

}  // namespace codonbayes
