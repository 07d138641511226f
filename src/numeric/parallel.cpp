#include "codonbayes/numeric/parallel.hpp"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <exception>

#include "denormals.hpp"

namespace codonbayes {

void with_threads(int threads, const std::function<void()>& work) {
  std::exception_ptr failure;
#pragma omp parallel num_threads(threads) default(none) shared(work, failure)
#pragma omp masked
  try {
    work();
  } catch (...) {
    failure = std::current_exception();
  }
  if (failure) std::rethrow_exception(failure);
}

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body) {
  std::atomic<std::size_t> next = 0;
  std::exception_ptr failure;
  std::size_t failed_index = count;
  const auto take_indices = [&] {
    for (std::size_t index = next++; index < count; index = next++) {
      try {
        body(index);
      } catch (...) {
#pragma omp critical
        if (index < failed_index) {
          failed_index = index;
          failure = std::current_exception();
        }
      }
    }
  };

  // A task is an offer of work to an idle thread. One that nobody takes up finds no index left and costs next to
  // nothing.
  const std::size_t workers = std::min<std::size_t>(count, omp_get_num_threads());
  if (workers > 1) {
#pragma omp taskgroup
    {
      for (std::size_t offer = 1; offer < workers; ++offer) {
#pragma omp task default(none) shared(take_indices)
        take_indices();
      }
      take_indices();
    }
  } else {
    take_indices();
  }
  if (failure) std::rethrow_exception(failure);
}

void parallel_ranges(int count, int grain, const std::function<void(int, int)>& body) {
  parallel_for((count + grain - 1) / grain, [&](std::size_t piece) {
    const FlushDenormals flush;
    const int begin = static_cast<int>(piece) * grain;
    body(begin, std::min(count, begin + grain));
  });
}

}  // namespace codonbayes
