#pragma once

#include <cstddef>
#include <functional>

namespace codonbayes {

/// Runs `work` once, with `threads` threads standing by for its calls of `parallel_for`, nested ones included.
void with_threads(int threads, const std::function<void()>& work);

/// Calls `body(0)` to `body(count - 1)` in any order, on whichever threads are idle; outside `with_threads`, in turn.
/// If some throw, the exception of the lowest index is thrown once all have ended.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body);

/// Numerical work on the range [0, count), cut into pieces of `grain`: calls `body(begin, end)` for each through
/// `parallel_for`, with denormal numbers flushed. The pieces do not depend on the threads.
void parallel_ranges(int count, int grain, const std::function<void(int, int)>& body);

}  // namespace codonbayes
