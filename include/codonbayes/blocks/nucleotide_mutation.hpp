#pragma once

#include <array>
#include <vector>

#include "codonbayes/blocks/declarations.hpp"
#include "codonbayes/blocks/site_profiles.hpp"
#include "codonbayes/core/option.hpp"
#include "codonbayes/numeric/random.hpp"
#include "codonbayes/phylo/site_statistics.hpp"
#include "codonbayes/process/mutation.hpp"

namespace codonbayes {

/// A GTR mutation matrix, with symmetric Dirichlet priors on its frequencies and its exchangeabilities.
class NucleotideMutation {
 public:
  [[nodiscard]] static std::vector<Option> options();

  NucleotideMutation(Declarations& declared, const Settings& settings, const CodonGraph& graph);

  [[nodiscard]] CodonMutation process() const { return {graph_, gtr_}; }
  /// Throws InputError unless the user has fixed all of it.
  void require_fixed() const;

  void start(Stream& stream) { draw(kStartShape, kStartShape, stream); }
  void draw_from_prior(Stream& stream) { draw(frequency_shape_, exchangeability_shape_, stream); }
  void update(const SiteStatistics& sites, const SiteProfiles& profiles, Stream& stream);

 private:
  static constexpr double kStartShape = 10;

  void draw(double frequency_shape, double exchangeability_shape, Stream& stream);

  const CodonGraph& graph_;
  double frequency_shape_;
  double exchangeability_shape_;
  Gtr gtr_{};
  bool frequencies_are_free_;
  bool exchangeabilities_are_free_;
};

}  // namespace codonbayes
