#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "codonbayes/blocks/declarations.hpp"
#include "codonbayes/core/option.hpp"
#include "codonbayes/numeric/random.hpp"
#include "codonbayes/phylo/branch_statistics.hpp"

namespace codonbayes {

/// Classes of omega that each site chooses among independently.
struct OmegaChoice {
  std::span<const double> values = {};
  std::span<const double> weights = {};
  std::span<int> site_class = {};
};

/// The values of omega that a site's likelihood is summed over.
struct OmegaLaw {
  struct Point {
    double omega;
    double log_weight;
  };

  std::vector<Point> points;
  std::vector<Point> tail = {};  ///< Higher ones in ascending order, to be added until they no longer matter.

  /// The sum over the sites, given each one's log-likelihood at a value. Throws InputError if the tail runs out.
  [[nodiscard]] double log_likelihood(const std::function<std::vector<double>(double omega)>& sites_at) const;
};

/// A factor on each site's non-synonymous rates. Sites that share one share a class. As it stands, it is 1 everywhere.
///
/// It leaves the root's equilibrium alone, so a `RateStatistic` for each site is all that the histories say about it.
class SiteOmegas {
 public:
  explicit SiteOmegas(std::size_t sites) : site_class_(sites) {}
  virtual ~SiteOmegas() = default;

  [[nodiscard]] std::span<const int> site_class() const { return site_class_; }
  [[nodiscard]] int classes() const { return static_cast<int>(values_.size()); }
  [[nodiscard]] double at(int site) const { return values_[site_class_[site]]; }
  [[nodiscard]] std::vector<double> by_site() const;
  [[nodiscard]] double mean_over_sites() const;

  // For likelihoods; no update may follow.
  void assign_to_all(double omega);
  /// Throws InputError unless the model has a value for each site, and these are one for each.
  void assign_by_site(const std::string& name, const std::vector<double>& omegas);

  [[nodiscard]] virtual bool can_move() const { return false; }
  [[nodiscard]] virtual bool differs_between_sites() const { return false; }
  virtual void start(Stream& /*stream*/) {}
  virtual void draw_from_prior(Stream& /*stream*/) {}
  virtual void update(std::span<const RateStatistic> /*sites*/, Stream& /*stream*/) {}
  /// For moves that change a site's class together with its profile. Empty if there are none to choose among.
  [[nodiscard]] virtual OmegaChoice choice() { return {}; }
  /// Throws InputError unless the law's parameters are given.
  [[nodiscard]] virtual OmegaLaw fixed_law() const { return {{{1, 0}}}; }
  /// For each site, the probability of a value above 1 given its history and the parameters that sites share.
  [[nodiscard]] virtual std::vector<double> probability_above_one(std::span<const RateStatistic> sites) const {
    return std::vector<double>(sites.size());
  }

 protected:
  /// Makes each site's class part of the checkpoint.
  void checkpoint_classes(Declarations& declared);

  std::vector<int> site_class_;
  std::vector<double> values_{1};
};

/// The cost of a history grows with its rates.
inline constexpr double kLargestFixedOmega = 100;

/// omega*: one value for the gene, or a finite mixture of `omega-classes` values.
[[nodiscard]] std::vector<Option> omega_class_options();
[[nodiscard]] std::unique_ptr<SiteOmegas> make_omega_classes(Declarations& declared, const Settings& settings,
                                                             std::size_t sites);

/// A gamma variate for each site, of learnt mean and shape.
[[nodiscard]] std::vector<Option> gamma_omega_options();
[[nodiscard]] std::unique_ptr<SiteOmegas> make_gamma_omegas(Declarations& declared, const Settings& settings,
                                                            std::size_t sites);

/// A Dirichlet process with that gamma law as its base.
[[nodiscard]] std::vector<Option> process_omega_options();
[[nodiscard]] std::unique_ptr<SiteOmegas> make_process_omegas(Declarations& declared, const Settings& settings,
                                                              std::size_t sites);

}  // namespace codonbayes
