#pragma once

#include <cstddef>

namespace codonbayes {

inline constexpr std::size_t kMaxFileBytes = std::size_t{2} << 30;  ///< After gzip is undone.
/// Past `kFreeExpansionBytes`, text may be at most `kMaxExpansion` times the size of its gzip form.
inline constexpr std::size_t kFreeExpansionBytes = std::size_t{64} << 20;
inline constexpr std::size_t kMaxExpansion = 500;
inline constexpr std::size_t kMaxTaxa = 100'000;
inline constexpr std::size_t kMaxNodes = 3 * kMaxTaxa;
inline constexpr std::size_t kMaxNameBytes = 1000;
inline constexpr std::size_t kMaxMark = 1000;
inline constexpr double kMaxBranchLength = 1e12;
inline constexpr std::size_t kMaxTableRows = 1'000'000;
inline constexpr std::size_t kMaxTableCells = 10'000'000;
inline constexpr std::size_t kMaxTraits = 1000;
inline constexpr std::size_t kMaxCalibrations = 10'000;
inline constexpr std::size_t kMaxFaultsShown = 20;  ///< For each file; the rest are counted.

/// Shorter branches and smaller preferences are raised to these, with a notice.
inline constexpr double kBranchLengthFloor = 1e-8;
inline constexpr double kProfileFloor = 1e-12;

}  // namespace codonbayes
