#pragma once

#include <cstddef>
#include <functional>

namespace codonbayes {

/// Calls `step(chain, 0)`, `step(chain, 1)`, ... for every chain, up to `steps` times, and returns how many times.
/// That number is the same for all chains. It is smaller than `steps` if `go_on`, which is given the mean number so
/// far and is called by one thread at a time, returns false, or if some seconds have passed.
std::size_t advance_in_lockstep(std::size_t chains, std::size_t steps,
                                const std::function<void(std::size_t chain, std::size_t step)>& step,
                                const std::function<bool(std::size_t steps)>& go_on);

}  // namespace codonbayes
