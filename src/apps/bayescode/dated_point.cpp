#include "dated_point.hpp"

#include <algorithm>
#include <cmath>

#include "codonbayes/numeric/symmetric_eigen.hpp"

namespace codonbayes::bayescode {

DatedPoint::DatedPoint(const Chain& chain, std::size_t point)
    : tree_(chain.analysis().data.tree), ages_(chain.values(point, "age")) {
  for (const char* name : {"log_ne", "log_omega", "log_mutation_rate"}) {
    const std::span<const double> by_node = chain.values(point, name);
    if (!by_node.empty()) values_.emplace_back(by_node.begin(), by_node.end());
  }
  const std::span<const double> traits = chain.values(point, "traits");
  const std::size_t count = chain.analysis().data.traits.size();
  values_.resize(2 + count);
  for (std::size_t place = 0; place < traits.size(); ++place) values_[2 + place % count].push_back(traits[place]);

  const int size = dimensions();
  const std::span<const double> flat = chain.values(point, "covariance");
  DoubleMatrix covariance(size, size);
  for (int i = 0; i < size; ++i) std::ranges::copy(flat.subspan(i * values_.size(), size), covariance[i]);
  const auto [variances, axes] = symmetric_eigen(covariance);
  precision_.resize(flat.size());
  for (int axis = 0; axis < size; ++axis) {
    log_determinant_ -= std::log(variances[axis]);
    for (int place = 0; place < size * size; ++place)
      precision_[place] += axes[axis][place / size] * axes[axis][place % size] / variances[axis];
  }
}

}  // namespace codonbayes::bayescode
