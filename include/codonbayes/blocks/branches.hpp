#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "codonbayes/blocks/declarations.hpp"
#include "codonbayes/blocks/site_profiles.hpp"
#include "codonbayes/data/dataset.hpp"
#include "codonbayes/numeric/random.hpp"
#include "codonbayes/phylo/branch_effects.hpp"
#include "codonbayes/phylo/branch_statistics.hpp"
#include "codonbayes/phylo/histories.hpp"

namespace codonbayes {

inline constexpr std::string_view kLengthUnit = "mutations per nucleotide";
inline constexpr std::string_view kCodonLengthUnit = "substitutions per codon";
inline constexpr std::string_view kLengthMeanName = "branch_length_mean";

/// What the branches are updated given.
struct SitesGiven {
  Histories& histories;  ///< The update may move nodes under their substitutions.
  const CodonMutation& mutation;
  SiteProfiles& profiles;  ///< The update may scale them.
  std::span<const double> omegas;
};

/// Each branch's length and strength of selection, with their prior.
class Branches {
 public:
  virtual ~Branches() = default;

  /// The tree of the histories. The lengths and the effects go by its nodes.
  [[nodiscard]] virtual const Tree& tree() const = 0;
  [[nodiscard]] virtual std::span<const double> lengths() const = 0;
  [[nodiscard]] virtual const BranchEffects& effects() const = 0;
  /// The tree that the user sees, with its current lengths or durations.
  [[nodiscard]] virtual Tree reported_tree() const = 0;

  virtual void start(Stream& stream) = 0;
  /// For what the input tree's lengths do not give.
  virtual void draw_from_prior(Stream& stream) = 0;
  /// Writes what was drawn at the tips, other than codons, into a simulated dataset.
  virtual void write_tips(Dataset& /*data*/) const {}
  /// Takes the input tree's lengths, and throws InputError if a value is lacking.
  virtual void take_given_values() = 0;
  virtual void update(const SitesGiven& sites, bool adapting, Stream& stream) = 0;
};

/// Declares the tree, its dimension `branch`, and `tree_length` as the sum of these lengths.
void declare_branches(Declarations& declared, const Tree& tree, std::span<const double> lengths,
                      std::string_view unit = kLengthUnit);

/// The tree's own lengths, by node. Throws InputError if it has none, or one beyond the limit.
[[nodiscard]] std::vector<double> given_lengths(const Tree& tree, std::string_view unit = kLengthUnit);

/// For each node of `given`, the node of `merged` whose branch holds its own. The two differ at most by
/// `merge_root_branches`.
[[nodiscard]] std::vector<int> match_branches(const Tree& given, const Tree& merged);

}  // namespace codonbayes
