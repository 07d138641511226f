#pragma once

#include <cmath>
#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "clock_prior.hpp"
#include "codonbayes/blocks/dating.hpp"
#include "codonbayes/blocks/declarations.hpp"
#include "codonbayes/parameters/sequence_parameters.hpp"
#include "fixed_rows.hpp"
#include "likelihood_proxy.hpp"

namespace codonbayes {

/// The substitution parameters of the partitions of a dated tree, with their priors and moves. Each is held as positive
/// ratios, and those that are free have a coordinate in the likelihood.
class SubstitutionParameters {
 public:
  [[nodiscard]] static std::vector<Option> options();

  /// `parts` has each partition's sites. The coordinates are numbered from `first_coordinate`.
  SubstitutionParameters(Declarations& declared, const DatingAnalysis& analysis, const OpenRows& open,
                         std::span<const Alignment> parts, int first_coordinate);

  /// Of all coordinates, from 0.
  [[nodiscard]] const std::vector<double>& ceilings() const { return ceilings_; }
  void write_point(int partition, std::span<double> point) const;
  [[nodiscard]] const SequenceParameters& model(int partition) const { return models_[partition]; }
  [[nodiscard]] NamedValues values_at(int partition, std::span<const double> point) const;

  void start(Stream& stream);
  void draw_from_prior(Stream& stream);
  /// As `ClockMoves::sweep`.
  void sweep(std::deque<LikelihoodProxy>& proxies, bool backwards, double adaptation, Stream& stream);
  /// Moves alpha and the share of invariant sites together, against the exact likelihoods. The data fix little more
  /// than the variance of the rates across sites, which leaves a ridge too curved for a quadratic stand-in.
  void slide_along_ridges(std::deque<LikelihoodProxy>& proxies, Stream& stream);
  /// Brings the declared values up to date with the ratios.
  void report();

  std::vector<double> ratios;

 private:
  enum class Role : std::uint8_t { kKappa, kExchange, kAlpha, kInvariant, kFrequencies };

  /// A declared variable, with a row for each partition or one for all.
  struct Group {
    Role role;
    int rows;
    int width = 1;  ///< Ratios in a row.
    double typical = 1;
    int first = 0;                        ///< In `ratios`.
    int coordinate = -1;                  ///< Of its first ratio, if it is free.
    std::vector<std::string> names = {};  ///< As `SequenceParameters` has them.
    std::vector<double> reported = {};

    /// The likelihood is near quadratic in a small gamma shape itself, and in the inverse of a large one.
    [[nodiscard]] bool is_share() const { return role == Role::kAlpha || role == Role::kInvariant; }
    [[nodiscard]] double to_coordinate(double ratio) const {
      return is_share() ? ratio / (1 + ratio) : std::cbrt(ratio);
    }
    [[nodiscard]] double to_ratio(double at) const { return is_share() ? at / (1 - at) : at * at * at; }
    [[nodiscard]] double median_odds() const { return role == Role::kExchange ? typical : 1; }
    [[nodiscard]] int start_of(int partition) const { return first + (rows > 1 ? partition * width : 0); }
  };
  struct FreeRatio {
    const Group* group;
    int row;
    int column;
  };
  /// The places in `ratios` of a free alpha and a free share of invariant sites, and the partitions that have them.
  struct Ridge {
    int alpha;
    int invariant;
    int first;
    int end;
  };

  void declare(Declarations& declared, const OpenRows& open, Variable variable, Group group);
  void find_ridges();
  /// Changes the ratios, and returns the log ratio of the priors with the Jacobian.
  [[nodiscard]] double propose_slide(const Ridge& ridge, Stream& stream);
  [[nodiscard]] std::vector<double> decode(const Group& group, std::span<const double> row) const;
  [[nodiscard]] const GammaDirichlet* gamma_prior(const Group& group) const;
  /// Of its logarithm.
  [[nodiscard]] double log_prior(const Group& group, double ratio) const;
  template <typename Put>
  void put_coordinates(const Group& group, int partition, const Put& put) const;

  int partitions_;
  int states_;
  bool is_strand_symmetric_;
  std::vector<double> ceilings_;
  GammaDirichlet kappa_prior_;
  GammaDirichlet alpha_prior_;
  std::vector<SequenceParameters> models_;  ///< By partition.
  std::deque<Group> groups_;
  std::vector<FreeRatio> free_;
  std::vector<Ridge> ridges_;
  std::vector<double> steps_;
};

}  // namespace codonbayes
