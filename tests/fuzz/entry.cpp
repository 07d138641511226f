#include <cstddef>

#include "harness.hpp"

#ifdef FUZZED_PARSER
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  codonbayes::fuzz::FUZZED_PARSER({data, size});
  return 0;
}
#endif
