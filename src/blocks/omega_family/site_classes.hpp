#pragma once

#include <span>
#include <vector>

#include "adaptive_walk.hpp"
#include "codonbayes/phylo/omega_statistics.hpp"
#include "parameter_prior.hpp"

namespace codonbayes {

/// The parameters of a model's classes of sites, and each site's class.
class SiteClasses {
 public:
  /// `model` and `values` must outlive this. It reads the branches' omegas from `values`, and writes its own there.
  SiteClasses(Declarations& declared, const OmegaModel& model, const Arrays& fixed, const Settings& settings,
              std::size_t sites, NamedValues& values);

  [[nodiscard]] const ClassTable& table() const { return table_; }
  [[nodiscard]] std::span<const int> site_class() const { return site_class_; }
  [[nodiscard]] bool omega_varies() const { return omega_varies_; }

  /// Brings the table up to date with `values`.
  void refresh();
  void start(Stream& stream);
  void draw_from_prior(Stream& stream);
  /// Higher omegas on a shorter tree explain the same non-synonymous substitutions, so this also finds a factor for
  /// all times, and returns it. `tree_prior` is what their prior says of that factor.
  [[nodiscard]] double update(const ClassedHistories& given, RateStatistic tree_prior, Step step, Stream& stream);
  /// For each site, the mean of a value of its class, given its history and all parameters.
  [[nodiscard]] std::vector<double> mean_given(const ClassedHistories& given, std::span<const double> of_class) const;

 private:
  /// A nearly empty class, or one like another, leaves ridges, funnels and modes that no learnt step suits.
  void roam(Walker& walker, Stream& stream) const;
  /// Leaves the walker at the best of its own place and of short walks from the model's starts.
  void seek_best_mode(Walker& walker, const Walker::LogDensity& log_density, Stream& stream) const;

  const OmegaModel& model_;
  NamedValues& values_;
  bool omega_varies_;
  ParameterPrior prior_;
  Point point_;
  AdaptiveWalk walk_;
  std::vector<int> site_class_;
  ClassTable table_;
};

}  // namespace codonbayes
