#include "class_odds.hpp"

#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "class_odds.cpp"
#include <hwy/foreach_target.h>
// The next headers are read once for each target, so they follow foreach_target.h.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace codonbayes::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

double weigh_site_classes(const DoubleMatrix& coefficients, const DoubleMatrix& totals, DoubleMatrix& odds) {
  const hn::ScalableTag<double> d;
  const auto least = hn::Set(d, -700.0);
  auto sum = hn::Zero(d);
  for (int site = 0; site < totals.columns(); site += static_cast<int>(hn::Lanes(d))) {
    auto highest = hn::Set(d, std::numeric_limits<double>::lowest());
    for (int one = 0; one < odds.rows(); ++one) {
      auto density = hn::Set(d, coefficients[one][totals.rows()]);
      for (int row = 0; row < totals.rows(); ++row)
        density = hn::MulAdd(hn::Set(d, coefficients[one][row]), hn::Load(d, totals[row] + site), density);
      hn::Store(density, d, odds[one] + site);
      highest = hn::Max(highest, density);
    }
    auto all = hn::Zero(d);
    for (int one = 0; one < odds.rows(); ++one) {
      const auto relative = hn::Load(d, odds[one] + site) - highest;
      const auto own = hn::IfThenElseZero(relative > least, hn::Exp(d, hn::Max(relative, least)));
      hn::Store(own, d, odds[one] + site);
      all += own;
    }
    sum += hn::IfThenElseZero(hn::FirstN(d, totals.columns() - site), highest + hn::Log(d, all));
  }
  return hn::GetLane(hn::SumOfLanes(d, sum));
}

}  // namespace codonbayes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace codonbayes {

HWY_EXPORT(weigh_site_classes);

double weigh_classes(const DoubleMatrix& coefficients, const DoubleMatrix& totals, DoubleMatrix& odds) {
  odds.reshape(coefficients.rows(), totals.columns());
  return HWY_DYNAMIC_DISPATCH(weigh_site_classes)(coefficients, totals, odds);
}

}  // namespace codonbayes
#endif
