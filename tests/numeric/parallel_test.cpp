#include "codonbayes/numeric/parallel.hpp"

#include <gtest/gtest.h>

#include <stdexcept>
#include <string>
#include <vector>

namespace codonbayes {
namespace {

TEST(Parallel, NestedLoopsVisitEveryIndexOnce) {
  std::vector<std::vector<int>> visits(3, std::vector<int>(1000));
  with_threads(5, [&] {
    parallel_for(visits.size(), [&](std::size_t outer) {
      parallel_ranges(1000, 64, [&](int begin, int end) {
        for (int inner = begin; inner < end; ++inner) ++visits[outer][inner];
      });
    });
  });
  EXPECT_EQ(visits, std::vector(3, std::vector(1000, 1)));
}

TEST(Parallel, ThrowsTheExceptionOfTheLowestIndex) {
  std::string message;
  try {
    with_threads(3, [] {
      parallel_for(100, [](std::size_t index) {
        if (index >= 40) throw std::runtime_error(std::to_string(index));
      });
    });
  } catch (const std::runtime_error& error) {
    message = error.what();
  }
  EXPECT_EQ(message, "40");
}

}  // namespace
}  // namespace codonbayes
