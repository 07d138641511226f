#pragma once

#include <memory>
#include <span>
#include <vector>

#include "codonbayes/core/information.hpp"
#include "codonbayes/numeric/dot.hpp"

namespace codonbayes {

using Vector = std::vector<double>;

inline void add_multiple(double factor, std::span<const double> term, std::span<double> sum) {
  for (std::size_t place = 0; place < sum.size(); ++place) sum[place] += factor * term[place];
}

/// An objective's guess at its curvature, factorised. In its standard space the guess is the identity.
class Metric {
 public:
  explicit Metric(const Information& information);
  Metric(Metric&&) noexcept;
  Metric& operator=(Metric&&) noexcept;
  ~Metric();

  /// Roughly the curvature along each coordinate by itself.
  [[nodiscard]] const Vector& diagonal() const { return diagonal_; }

  /// Comes before the functions below. Steps will leave these coordinates alone, and `damping` is added to the
  /// curvature along the others.
  void hold(std::vector<bool> held, double damping = 0);
  [[nodiscard]] const std::vector<bool>& held() const { return held_; }

  [[nodiscard]] Vector standard_slopes(std::span<const double> gradient) const;
  [[nodiscard]] Vector step_of(std::span<const double> standard) const;

 private:
  struct Matrices;

  std::unique_ptr<Matrices> matrices_;
  Vector diagonal_;
  std::vector<bool> held_;
};

}  // namespace codonbayes
