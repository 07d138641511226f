#pragma once

#include <array>
#include <vector>

#include "codonbayes/blocks/branches.hpp"
#include "codonbayes/numeric/interpolation.hpp"
#include "codonbayes/phylo/root_path.hpp"

namespace codonbayes {

/// The log density of the histories on the path through the root, wherever on it the root lies.
///
/// The data say next to nothing of how the path is split between its two branches, but a history on each would pin the
/// split. So the substitutions keep their places on the path, and those that the root passes turn round.
class RootResponse {
 public:
  /// Of a stretch of the path, as functions of the log effect.
  struct Sums {
    Interpolant exit;         ///< Of all sites, at its end.
    Interpolant exposure;     ///< The integral of that.
    Interpolant log_factors;  ///< Of the substitutions, in the direction of the path.
  };
  /// From the start of the path to just after each step, and first to the start itself.
  using Curves = std::vector<Sums>;
  /// One of the two branches.
  struct Side {
    const Curves& curves;
    double x;  ///< Its log effect, as the curves take it.
    double population_size;
    double length;
  };

  RootResponse(const SitesGiven& sites, std::span<const double> lengths, const BranchEffects& effects, Stream& stream);

  [[nodiscard]] const RootPath& path() const { return path_; }
  /// From a table with a level for each point of an `Interpolant`.
  [[nodiscard]] Curves curves(const FloatMatrix& table) const;
  /// With the change in the density of the root's codons since the path was made.
  [[nodiscard]] double log_likelihood(const Side& first, const Side& second, double root_size) const;

 private:
  [[nodiscard]] std::size_t steps_before(double position) const;

  const SitesGiven& sites_;
  RootPath path_;
  std::vector<RootPath::Step> steps_;  ///< By position.
  std::vector<double> positions_{0};   ///< As the curves go.
  std::vector<double> gains_{0};       ///< In log fitness, as the curves go.
  double gain_to_first_root_;
};

}  // namespace codonbayes
