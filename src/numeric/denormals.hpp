#pragma once

#ifdef __SSE2__
#include <pmmintrin.h>
#endif

namespace codonbayes {

/// While it lives, this thread treats denormal numbers as 0. Probabilities of unfit codons reach that range all the
/// time, where many x86 processors are a hundred times slower.
class FlushDenormals {
 public:
#ifdef __SSE2__
  FlushDenormals() : saved_(_mm_getcsr()) { _mm_setcsr(saved_ | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON); }
  ~FlushDenormals() { _mm_setcsr(saved_); }
#else
  FlushDenormals() : saved_(0) {}
#endif
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;

 private:
  [[maybe_unused]] unsigned saved_;
};

}  // namespace codonbayes
