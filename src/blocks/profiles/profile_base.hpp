#pragma once

#include "codonbayes/blocks/declarations.hpp"
#include "codonbayes/core/option.hpp"
#include "codonbayes/numeric/float_matrix.hpp"
#include "codonbayes/numeric/random.hpp"
#include "codonbayes/process/mutation.hpp"

namespace codonbayes {

/// The law of a new profile, Dirichlet(concentration * centre), with an exponential prior on the concentration and a
/// symmetric Dirichlet prior on the centre.
class ProfileBase {
 public:
  [[nodiscard]] static std::vector<Option> options();

  ProfileBase(Declarations& declared, const Settings& settings);

  [[nodiscard]] double concentration() const { return concentration_; }
  [[nodiscard]] bool concentration_is_free() const { return concentration_is_free_; }
  [[nodiscard]] double shape(int amino_acid) const { return concentration_ * centre_[amino_acid]; }

  /// Fills the columns from `first` on with new profiles, as logarithms that are not yet normalised.
  void draw_profiles(int first, FloatMatrix& log_fitness, Stream& stream) const;

  void start(Stream& stream);
  void draw_from_prior(Stream& stream);
  /// Given the occupied components, with the others integrated out.
  void update(const FloatMatrix& log_fitness, Stream& stream);

  /// When log fitnesses are multiplied by a factor, the concentration is divided by it, which keeps the far tails
  /// of the profiles as likely as they were.
  void scale(double log_factor) { concentration_ = concentration_if_scaled(log_factor); }
  /// Of profiles in which this many log ratios have been scaled, and of the concentration after `scale`, with the
  /// Jacobian of both.
  [[nodiscard]] double log_density_if_scaled(const FloatMatrix& log_fitness, int scaled_ratios,
                                             double log_factor) const;

 private:
  [[nodiscard]] double concentration_if_scaled(double log_factor) const;

  double prior_mean_;
  double prior_centre_shape_;
  double concentration_ = 0;
  AminoAcidVector centre_{};
  bool concentration_is_free_;
  bool centre_is_free_;
};

}  // namespace codonbayes
