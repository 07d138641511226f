#pragma once

#include <memory>
#include <vector>

#include "codonbayes/blocks/site_profiles.hpp"
#include "partition_prior.hpp"
#include "profile_base.hpp"

namespace codonbayes {

/// Profiles under a Dirichlet process. The columns are its occupied components.
class ProfileMixture final : public SiteProfiles {
 public:
  ProfileMixture(Declarations& declared, const Settings& settings, const Dataset& data);

  [[nodiscard]] std::span<const int> site_column() const override { return allocation_; }
  [[nodiscard]] const FloatMatrix& log_fitness() const override { return log_fitness_; }
  [[nodiscard]] AminoAcidVector log_profile(int column) const override;
  void declare_by_column(Declarations& declared, const std::string& name, const std::string& description,
                         Declarations::Getter getter) const override;

  void start(std::uint64_t chain, Stream& stream) override;
  void draw_from_prior(Stream& stream) override;
  [[nodiscard]] int sweeps_in_round(double effort) const override;
  void allocate(const SiteStatistics& sites, const CodonMutation& mutation, OmegaChoice omegas,
                Randomness& random) override;
  void move_columns(const SiteStatistics& sites, const CodonMutation& mutation, Randomness& random) override;
  void end_round(const SiteStatistics& sites, const CodonMutation& mutation, Stream& stream) override;

  void require_fixed() const override;
  [[nodiscard]] bool can_scale() const override { return true; }
  [[nodiscard]] double log_density_if_scaled(double log_factor) const override;
  void scale(double log_factor) override;

 private:
  [[nodiscard]] FloatMatrix scaled(double log_factor) const;
  /// Now and then, where it helps. Returns whether it was tried.
  bool resharpen(const SiteStatistics& sites, const CodonMutation& mutation, std::span<const float> log_weights,
                 Stream& stream);
  /// Adds empty columns, and returns the log weights of all.
  [[nodiscard]] std::vector<float> draw_candidates(Stream& stream);
  /// Makes the candidates that have sites the components.
  void keep_occupied();
  /// One component after another.
  [[nodiscard]] std::vector<double> flat_log_profiles() const;

  std::unique_ptr<PartitionPrior> partition_;
  ProfileBase base_;
  std::vector<int> allocation_;
  FloatMatrix log_fitness_;
  double usual_sweeps_;

  // Memory that is reused from one sweep to the next.
  FloatMatrix candidates_;
  FloatMatrix table_;
  FloatMatrix rough_table_;
  FloatMatrix totals_;
};

}  // namespace codonbayes
