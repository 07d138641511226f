#pragma once

#include <functional>
#include <span>
#include <vector>

#include "codonbayes/core/predictor.hpp"
#include "codonbayes/numeric/random.hpp"
#include "codonbayes/phylo/site_trees.hpp"
#include "codonbayes/process/mutation.hpp"

// The omegas and profiles that a site could have, given all of a state but what it says of that site.

namespace codonbayes {

/// A place in a list of omegas or of profiles, with its prior probability.
struct SiteChoice {
  int place;
  double log_weight;
};

/// The Chinese restaurant of a Dirichlet process, as a site that has left it finds it. A process that is cut is taken
/// for an uncut one that opens no component beyond the cut, since runs do not keep the order of its sticks.
class Seating {
 public:
  Seating(std::span<const int> allocation, double concentration, long most_components);
  /// Where all components are given, the weight of a new one is shared equally among them.
  [[nodiscard]] static Seating among_given(std::span<const int> allocation, double concentration, int components);

  [[nodiscard]] bool is_alone(int site) const { return sizes_[allocation_[site]] == 1; }
  /// The components that other sites are in, or that are given.
  [[nodiscard]] std::vector<SiteChoice> shared(int site) const;
  /// Of a new component; minus infinity if there can be none.
  [[nodiscard]] double log_weight_of_new(int site) const;

 private:
  [[nodiscard]] double concentration_for(int site) const;
  [[nodiscard]] double log_total(int site) const;

  std::vector<int> allocation_;
  std::vector<int> sizes_;
  double concentration_;
  long most_components_;
  double share_of_each_ = 0;
};

struct OmegaChoices {
  std::vector<double> values;
  std::function<std::vector<SiteChoice>(int site)> of_site;
};

/// The factors on the non-synonymous rates at a state, each value once.
struct StoredOmegas {
  StoredOmegas(const StoredState& state, int sites);

  [[nodiscard]] OmegaChoices choices(const StoredState& state, long most_components) const;

  std::vector<double> values;
  std::vector<int> site_class;
};

/// Appends some profiles that stand for a new component of one site, and returns them with weights whose sum over the
/// site's likelihoods estimates its likelihood under the base, without bias. They are drawn from the base with one more
/// count for each amino acid that the site has. A site that is alone passes its own profile to be one of them, so that
/// the inverse of the estimate stays an exact importance ratio (as in algorithm 8 of Neal 2000).
[[nodiscard]] std::vector<SiteChoice> draw_new_profiles(const AminoAcidVector& base_shapes,
                                                        std::span<const int> amino_acids, const AminoAcidVector* own,
                                                        Stream& stream, std::vector<AminoAcidVector>& log_profiles);

/// Below this a profile's value is 0 in a run file.
inline constexpr double kLeastLogProfile = -700;

}  // namespace codonbayes
