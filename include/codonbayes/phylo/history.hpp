#pragma once

#include <cstdint>
#include <vector>

#include "codonbayes/data/genetic_code.hpp"

namespace codonbayes {

/// Where a history is no longer followed: at the top of a subtree without data, and at the end of the branch to an
/// ambiguous codon.
inline constexpr std::uint8_t kUnobserved = kCodons;

struct Event {
  int branch;
  float position;  ///< As a fraction of the branch, from its top.
  std::uint8_t from;
  std::uint8_t to;  ///< A neighbouring codon, or `kUnobserved`.

  [[nodiscard]] bool is_substitution() const { return to != kUnobserved; }
  bool operator==(const Event&) const = default;
};

/// What happened at one site.
struct History {
  std::uint8_t root = kUnobserved;  ///< `kUnobserved` until a history is drawn.
  std::vector<Event> events;        ///< By branch, then by position.

  bool operator==(const History&) const = default;
};

}  // namespace codonbayes
