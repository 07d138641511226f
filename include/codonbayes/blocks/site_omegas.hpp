#pragma once

#include <memory>
#include <span>
#include <vector>

#include "codonbayes/blocks/declarations.hpp"
#include "codonbayes/core/option.hpp"
#include "codonbayes/numeric/random.hpp"
#include "codonbayes/phylo/branch_statistics.hpp"

namespace codonbayes {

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

  [[nodiscard]] virtual bool can_move() const { return false; }
  [[nodiscard]] virtual bool differs_between_sites() const { return false; }
  virtual void start(Stream& /*stream*/) {}
  virtual void draw_from_prior(Stream& /*stream*/) {}
  virtual void update(std::span<const RateStatistic> /*sites*/, Stream& /*stream*/) {}
  /// Throws InputError unless every site's value is given.
  virtual void require_fixed() const {}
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
