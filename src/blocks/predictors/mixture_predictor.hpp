#pragma once

#include <vector>

#include "codonbayes/core/predictor.hpp"
#include "codonbayes/data/dataset.hpp"
#include "codonbayes/numeric/random.hpp"
#include "codonbayes/phylo/site_mixture.hpp"

namespace codonbayes {

/// All that follows from knowing the process of each site.
class MixturePredictor : public Predictor {
 public:
  [[nodiscard]] std::vector<std::uint16_t> replicate(const StoredState& state) const final;
  void reconstruct(const StoredState& state, Reconstruction& sums) const final;

 protected:
  /// `tree` is the one whose branches the run stores.
  MixturePredictor(Tree tree, const Dataset& data);

  /// The processes that agree with what the state says of each site; as a rule, one.
  [[nodiscard]] virtual SiteMixture given(const StoredState& state) const = 0;

  [[nodiscard]] const SiteTrees& trees() const { return trees_; }
  /// A variable of the branches, with 0 for the root.
  [[nodiscard]] std::vector<double> by_node(const StoredState& state, std::string_view name) const;
  /// It shares no numbers with the run's chains, or with another purpose.
  [[nodiscard]] static Randomness randomness(const StoredState& state, std::uint64_t purpose);

 private:
  Tree tree_;
  GeneticCode code_;
  SiteTrees trees_;
};

}  // namespace codonbayes
