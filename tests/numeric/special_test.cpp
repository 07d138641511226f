#include "codonbayes/numeric/special.hpp"

#include <gtest/gtest.h>

#include <numeric>

namespace codonbayes {
namespace {

TEST(PoissonHead, LeavesOutLessThanTheTailAtAnyMean) {
  PoissonHead head;
  for (const double mean : {0.0, 1e-9, 0.3, 1.0, 20.0, 5000.0}) {
    poisson_head(mean, 1e-7, 4, 3, head);
    const auto& probabilities = head.probabilities;
    ASSERT_GE(head.needed, 4);
    ASSERT_EQ(probabilities.size(), head.needed + 3);
    EXPECT_NEAR(std::accumulate(probabilities.begin(), probabilities.begin() + head.needed, 0.0), 1, 1e-7) << mean;
    EXPECT_LT(head.needed, mean + 6 * std::sqrt(mean) + 8);
    double expectation = 0;
    for (std::size_t n = 0; n < probabilities.size(); ++n) expectation += static_cast<double>(n) * probabilities[n];
    EXPECT_NEAR(expectation, mean, 1e-6 * mean);
  }
}

TEST(LogProduct, HoldsProductsOutOfTheRangeOfADouble) {
  LogProduct product;
  for (int factor = 0; factor < 1000; ++factor) product.multiply(1e-200);
  EXPECT_NEAR(product.log(), 1000 * std::log(1e-200), 1e-6);
}

}  // namespace
}  // namespace codonbayes
