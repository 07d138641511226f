#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "codonbayes/objectives/tree_model.hpp"
#include "codonbayes/phylo/dense_sites.hpp"
#include "count_signals.hpp"
#include "length_coordinates.hpp"

namespace codonbayes {

/// What the models of codons, nucleotides and amino acids share: lengths, clocks, partitions and the chain rule. A
/// model declares groups of parameters and gives the likelihood of one part. A point holds the coordinates of the
/// groups, then the rates of the parts, then the lengths.
class TreeObjective : public TreeModel {
 public:
  [[nodiscard]] std::vector<Interval> bounds() const final { return bounds_; }
  double log_likelihood(const Point& point, std::span<double> gradient) final;
  std::optional<double> rough_log_likelihood(const Point& point, std::span<double> gradient) final;
  [[nodiscard]] Information information(const Point& point) const final;
  /// The lengths and the `branch_parameters`, unless the model is of nucleotides.
  [[nodiscard]] std::vector<bool> in_partial_hessian(const Point& point) const final;
  [[nodiscard]] std::vector<Point> partial_hessian(const Point& point) final;
  [[nodiscard]] Point point_at(const Estimates& estimates) const final;
  /// If the parts have separate lengths, theirs follow the mean lengths.
  [[nodiscard]] Estimates estimates_at(const Point& point) const final;
  [[nodiscard]] std::vector<NamedValue> quantities(const Point& point) const final;
  [[nodiscard]] std::shared_ptr<FittedSites> fitted_sites(const Point& point) const final;

  [[nodiscard]] double log_likelihood_as_given() final;
  [[nodiscard]] std::unique_ptr<Sampler> simulate(std::uint64_t seed, Alignment& alignment, Tree& tree) const final;

 protected:
  /// Parameters shape a rate matrix, or set the speeds of classes of sites or branches.
  enum Kind : std::uint8_t { kMatrix, kSpeeds };

  /// Parameters that the parts share, or that each has for itself.
  struct Group {
    Kind kind;
    const char* option_word;  ///< That of `--separate`.
    bool separate;
    std::function<ParameterList(std::size_t part)> parameters;
    std::function<void(NamedValues&)> canonical = {};  ///< Chooses among values of the same likelihood.
  };

  /// Of the values of one part, of which only those of one kind of group have moved.
  using OfValues = std::function<double(Kind kind, const NamedValues&)>;
  /// The same, with all lengths times `scale`.
  using SignalsOfValues = std::function<Signals(Kind kind, const NamedValues&, double scale)>;

  struct Slopes {
    std::vector<double> by_length;
    /// Equal to the log-likelihood to first order, but for a constant. The pruning gives exact derivatives by rates and
    /// weights. Those are smooth and cheap functions of the parameters, so central differences finish the chain rule,
    /// and a model need not state any derivative.
    OfValues first_order;
  };

  TreeObjective(PartitionedData data, std::vector<int> branch_class);
  /// For the model's constructor.
  void declare(const std::vector<Group>& groups);

  // `at` has the part's values by their bare names, and its own lengths. Parts may be worked on at once.
  virtual double part_log_likelihood(std::size_t part, const Estimates& at, Slopes* slopes, Arithmetic arithmetic) = 0;
  [[nodiscard]] virtual SignalsOfValues signals_near(std::size_t part, const Estimates& at) const = 0;
  /// With its `states`, and without its `sites`.
  [[nodiscard]] virtual DensePart dense_part(std::size_t part, const Estimates& at) const = 0;
  /// Values that were counted from the data and are worth reporting, by their full names.
  [[nodiscard]] virtual std::vector<NamedValue> counted_values() const { return {}; }
  /// None, or for each class of branches a parameter that changes nothing on the others.
  [[nodiscard]] virtual std::vector<std::string> branch_parameters() const { return {}; }

  [[nodiscard]] const PartitionedData& data() const { return data_; }
  [[nodiscard]] const std::vector<int>& branch_class() const { return branch_class_; }
  /// The bare names of a part's parameters.
  [[nodiscard]] std::vector<std::string> names_in(std::size_t part) const;
  [[nodiscard]] std::vector<Estimates> parts_at(const Point& point) const;
  /// From columns that have one part after another.
  [[nodiscard]] std::vector<SiteColumn> in_order_of_sites(std::vector<SiteColumn> columns) const;

 private:
  /// The coordinates of a group, for all parts or for one.
  struct Slice {
    Group group;
    ParameterList list;
    Coordinates coordinates;
    std::size_t first;
    std::vector<std::size_t> parts;
    std::string suffix;
  };

  /// That of one of the `branch_parameters`.
  struct OwnCoordinate {
    std::size_t place;
    int branch_class;
    double step;  ///< For differences. It is 0 at a bound, where no derivatives are found.

    [[nodiscard]] double per_step() const { return step > 0 ? 1 / step : 0; }
  };

  double evaluate(const Point& point, std::span<double> gradient, Arithmetic arithmetic);
  [[nodiscard]] std::size_t free_rates() const;
  /// By part, with a mean of 1 over the sites.
  [[nodiscard]] std::vector<double> rates_at(const Point& point) const;
  [[nodiscard]] std::span<const double> length_part(const Point& point, std::size_t set) const;
  [[nodiscard]] std::vector<Estimates> parts_at(const Point& point, std::span<const double> given_lengths) const;
  [[nodiscard]] NamedValues values_at(const Point& point) const;
  /// Calls `visit(coordinate, part, kind, below, above, distance)` for each coordinate of the groups and each of its
  /// parts in turn. Coordinates may be visited at once.
  using Visitor = std::function<void(std::size_t, std::size_t, Kind, const NamedValues&, const NamedValues&, double)>;
  void across_groups(const Point& point, std::span<const Estimates> parts, double step, const Visitor& visit) const;
  /// What the sites tell of the groups and of the variables `scales`, one for each set of lengths.
  void measure_groups(const Point& point, std::span<const Estimates> parts, std::span<const int> scales,
                      Information& information) const;
  [[nodiscard]] std::vector<OwnCoordinate> own_coordinates(std::size_t part, const Point& point) const;
  [[nodiscard]] DoubleMatrix part_curvature(std::size_t part, const Point& point, const Estimates& at,
                                            std::span<const OwnCoordinate> own) const;
  void add_hessian_rows(std::size_t part, const Point& point, const Estimates& at, std::vector<Point>& rows);
  void encode_rates(const NamedValues& values, Point& point) const;
  [[nodiscard]] const std::vector<double>& parsimony(std::size_t part) const;
  void refuse_clock(const char* command) const;

  PartitionedData data_;
  std::vector<int> branch_class_;
  std::vector<Slice> slices_;
  std::size_t first_rate_ = 0;
  std::vector<std::unique_ptr<LengthCoordinates>> lengths_;  ///< One set, or one for each part.
  std::size_t lengths_in_set_;
  std::vector<Interval> bounds_;
  mutable std::vector<std::vector<double>> parsimony_;  ///< By part, once it is needed.
};

}  // namespace codonbayes
