#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "codonbayes/blocks/declarations.hpp"
#include "codonbayes/blocks/site_omegas.hpp"
#include "codonbayes/core/option.hpp"
#include "codonbayes/data/dataset.hpp"
#include "codonbayes/numeric/random.hpp"
#include "codonbayes/phylo/site_statistics.hpp"
#include "codonbayes/process/fitness_tables.hpp"

namespace codonbayes {

/// Every site's amino-acid profile. Sites that share one share a column, and every column has a site.
class SiteProfiles {
 public:
  [[nodiscard]] static std::vector<Option> options();
  /// The dataset's measured profiles if it has them, and otherwise a Dirichlet process.
  [[nodiscard]] static std::unique_ptr<SiteProfiles> make(Declarations& declared, const Settings& settings,
                                                          const Dataset& data);
  /// One profile for all sites, with equal fitnesses.
  [[nodiscard]] static std::unique_ptr<SiteProfiles> make_flat(const Dataset& data);
  virtual ~SiteProfiles() = default;

  [[nodiscard]] virtual std::span<const int> site_column() const = 0;
  /// A row for each amino acid: the logarithms of profiles that sum to 1.
  [[nodiscard]] virtual const FloatMatrix& log_fitness() const = 0;
  /// One column, in as much precision as there is.
  [[nodiscard]] virtual AminoAcidVector log_profile(int column) const = 0;
  /// Records a value for each column with the thinned states, as the column `name` of the table of sites.
  virtual void declare_by_column(Declarations& declared, const std::string& name, const std::string& description,
                                 Declarations::Getter getter) const = 0;

  // Profiles that are given need none of these.
  virtual void start(std::uint64_t /*chain*/, Stream& /*stream*/) {}
  virtual void draw_from_prior(Stream& /*stream*/) {}
  /// How many sweeps are worth making on one set of histories, at this many times the usual effort.
  [[nodiscard]] virtual int sweeps_in_round(double /*effort*/) const { return 1; }
  /// A sweep starts by drawing each site's column, together with its class of omega if there is a choice.
  virtual void allocate(const SiteStatistics& /*sites*/, const CodonMutation& /*mutation*/, OmegaChoice /*omegas*/,
                        Randomness& /*random*/) {}
  virtual void move_columns(const SiteStatistics& /*sites*/, const CodonMutation& /*mutation*/,
                            Randomness& /*random*/) {}
  /// Must follow the sweeps of a round. It makes the moves that are too dear for every sweep.
  virtual void end_round(const SiteStatistics& /*sites*/, const CodonMutation& /*mutation*/, Stream& /*stream*/) {}
  /// Throws InputError if the profiles are unknown.
  virtual void require_fixed() const {}

  /// Free profiles can trade their scale against all population sizes: `scale` multiplies every log fitness by a
  /// factor.
  [[nodiscard]] virtual bool can_scale() const { return false; }
  /// The log prior density after `scale`, with the Jacobian.
  [[nodiscard]] virtual double log_density_if_scaled(double /*log_factor*/) const { return 0; }
  virtual void scale(double /*log_factor*/) {}

  [[nodiscard]] int columns() const { return log_fitness().columns(); }
  [[nodiscard]] std::vector<int> column_sizes() const;
  [[nodiscard]] FloatMatrix table(const CodonMutation& mutation, const StrengthLevels& levels) const;
  [[nodiscard]] std::vector<double> by_column(
      const std::function<double(const AminoAcidVector&)>& of_log_profile) const;
  [[nodiscard]] double mean_over_sites(std::span<const double> by_column) const;
};

}  // namespace codonbayes
