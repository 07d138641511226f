#pragma once

namespace codonbayes {

/// An entry of a run's analysis that makes it a chain of points: each draw then takes this many iterations, and keeps
/// its full state.
inline constexpr const char* kIterationsPerPoint = "iterations_per_point";

}  // namespace codonbayes
