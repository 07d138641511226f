#pragma once

#include <cstddef>
#include <limits>
#include <string>
#include <vector>

#include "codonbayes/core/run.hpp"
#include "codonbayes/diagnostics/convergence.hpp"
#include "codonbayes/diagnostics/criteria.hpp"

namespace codonbayes {

/// One monitored element of a variable of `Schema::draw`.
struct Quantity {
  std::string name;
  Monitor monitor;
  std::size_t variable;
  std::size_t element;
  std::size_t elements;  ///< Of its variable.
  bool leading;          ///< A headline or a scalar: one of the few that are looked at first.

  /// Its values in draws `first` to `end - 1` of a chain.
  [[nodiscard]] std::vector<double> values(const Values& draws, std::size_t first, std::size_t end) const;
};

[[nodiscard]] bool is_leading(const Variable& variable);
[[nodiscard]] std::vector<Quantity> monitored_quantities(const Schema& schema);

struct QuantityStatus {
  Quantity quantity;
  std::size_t draws = 0;  ///< Per chain, when it was last diagnosed; 0 if it never was.
  Convergence convergence = {};
  Assessment assessment = {};
};

/// The largest R-hat and the smallest ESS, bulk or tail, among some quantities. NaN if none has one.
struct Worst {
  double r_hat = std::numeric_limits<double>::quiet_NaN();
  double ess = std::numeric_limits<double>::quiet_NaN();

  void include(const Convergence& convergence);
};

/// Decides after which draws to check a run, and whether it has converged. The checks follow from the draws and the
/// target alone, so a new rule finds its place in a resumed run by making them again.
class StoppingRule {
 public:
  StoppingRule(const Schema& schema, std::size_t chains, double target_ess);

  [[nodiscard]] std::size_t next_check() const { return next_check_; }
  /// Checks the first `next_check()` draws, and places the check after it. True if they are all the run has, they
  /// have converged, and its site probabilities are precise enough.
  bool check(const Run& run);
  /// Diagnoses every quantity over all draws.
  const std::vector<QuantityStatus>& review(const Run& run);

  /// How many draws the run seems to need; 0 before the first check.
  [[nodiscard]] double expected_draws() const { return expected_draws_; }
  [[nodiscard]] Worst worst() const;

 private:
  using Selection = bool (*)(const QuantityStatus&);
  void diagnose_some(const Run& run, std::size_t draws, Selection selected);

  double target_ess_;
  std::vector<QuantityStatus> statuses_;
  std::size_t next_check_;
  double expected_draws_ = 0;
};

[[nodiscard]] bool all_pass(const std::vector<QuantityStatus>& statuses);

}  // namespace codonbayes
