#pragma once

#include <memory>
#include <span>
#include <vector>

#include "codonbayes/core/information.hpp"
#include "codonbayes/parameters/coordinates.hpp"
#include "partitioned_data.hpp"

namespace codonbayes {

/// Maps a box to the branch lengths of a tree. Lengths go by node.
class LengthCoordinates {
 public:
  virtual ~LengthCoordinates() = default;

  [[nodiscard]] virtual std::vector<Interval> bounds() const = 0;
  /// Appends the coordinates of the nearest lengths that it can give.
  virtual void encode(const NamedValues& values, std::span<const double> lengths, Point& point) const = 0;
  [[nodiscard]] virtual std::vector<double> lengths(std::span<const double> point) const = 0;
  /// The chain rule.
  virtual void pull_back(std::span<const double> point, std::span<const double> by_length,
                         std::span<double> gradient) const = 0;
  /// What one site tells. There is a variable for each coordinate, and then the logarithm of a factor on all lengths,
  /// which is not measured.
  [[nodiscard]] virtual Information information(std::span<const double> point) const = 0;
  /// What `encode` needs besides the lengths.
  [[nodiscard]] virtual NamedValues values(std::span<const double> /*point*/) const { return {}; }
  [[nodiscard]] virtual std::vector<NamedValue> quantities(std::span<const double> /*point*/) const { return {}; }
};

inline constexpr Interval kLengthRange{1e-9, 50};

/// A length for each branch. Those at the root have one, unless their classes differ.
[[nodiscard]] std::unique_ptr<LengthCoordinates> free_length_coordinates(const Tree& tree,
                                                                         const std::vector<int>& branch_class,
                                                                         Stretch stretch);

/// An age for each inner node and, under a local clock, a rate for each class of marked branches. A calibrated node is
/// held at the middle of its bounds. Throws InputError if the tree or the calibrations do not allow it.
[[nodiscard]] std::unique_ptr<LengthCoordinates> clock_coordinates(const PartitionedData& data, Stretch stretch);

}  // namespace codonbayes
