#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace codonbayes {

class FittedSites;
struct Information;

using NamedValues = std::map<std::string, double, std::less<>>;

/// A model's parameters as users know them. Models share names, so one's estimates can start another.
struct Estimates {
  NamedValues values;
  std::vector<double> lengths = {};  ///< By node of the input tree.
};

/// The free parameters in an objective's own coordinates.
using Point = std::vector<double>;

struct Interval {
  double lower;
  double upper;
};

struct NamedValue {
  std::string name;
  double value;
};

struct SiteColumn {
  std::string name;
  std::vector<double> values;
};

/// Another model that is a special case of this one.
struct Nesting {
  std::string null;
  /// Turns the null's values into this model's values of the same likelihood.
  std::function<void(NamedValues&)> embed;
  bool on_boundary = false;  ///< The null holds one parameter at its bound, which halves the p-value.
};

/// A log-likelihood to maximise. It finds spare threads through `parallel_for`, and its results do not depend on them.
class Objective {
 public:
  virtual ~Objective() = default;

  [[nodiscard]] virtual std::vector<Interval> bounds() const = 0;
  /// Fills `gradient` unless it is empty.
  virtual double log_likelihood(const Point& point, std::span<double> gradient) = 0;
  /// The same to about seven digits, or not finite, for less work. None if the objective has no such form.
  virtual std::optional<double> rough_log_likelihood(const Point& /*point*/, std::span<double> /*gradient*/) {
    return {};
  }
  [[nodiscard]] virtual Information information(const Point& point) const = 0;
  /// The coordinates among which the second derivatives come all at once, for the cost of a few dozen gradients.
  [[nodiscard]] virtual std::vector<bool> in_partial_hessian(const Point& point) const {
    return std::vector<bool>(point.size());
  }
  /// A row for each coordinate. Only those of that set are filled, and only in its columns.
  [[nodiscard]] virtual std::vector<Point> partial_hessian(const Point& point) {
    return std::vector<Point>(point.size());
  }

  /// What `estimates` lacks takes its default, and what is out of bounds the nearest bound.
  [[nodiscard]] virtual Point point_at(const Estimates& estimates) const = 0;
  [[nodiscard]] virtual Estimates estimates_at(const Point& point) const = 0;

  /// A cheaper objective whose maximum is a good start for the parameters that they share, or none.
  [[nodiscard]] virtual std::unique_ptr<Objective> pilot() const = 0;
  /// At least one set of values to try for the other parameters, given the pilot's estimates.
  [[nodiscard]] virtual std::vector<NamedValues> starts(const NamedValues& pilot) const = 0;
  [[nodiscard]] virtual std::vector<Nesting> nestings() const = 0;

  /// How many parameters are counted from the data instead of optimised.
  [[nodiscard]] virtual int counted_parameters() const = 0;
  /// What is reported, in order.
  [[nodiscard]] virtual std::vector<NamedValue> quantities(const Point& point) const = 0;
  /// None for a model whose sites are all alike.
  [[nodiscard]] virtual std::vector<SiteColumn> site_columns(const Point& point) const = 0;
  /// Each site's likelihood and ancestors, or none if the model cannot give them.
  [[nodiscard]] virtual std::shared_ptr<FittedSites> fitted_sites(const Point& /*point*/) const { return nullptr; }
};

}  // namespace codonbayes
