#include "dated_likelihood.hpp"

#include <cmath>
#include <numeric>

#include "codonbayes/data/alphabet.hpp"

namespace codonbayes {
namespace {

DoubleMatrix rows_of_all_states(const Alignment& alignment) {
  std::vector<int> states(state_count(alignment.alphabet));
  std::iota(states.begin(), states.end(), 0);
  return symbol_rows(alignment, {}, states);
}

}  // namespace

DatedLikelihood::DatedLikelihood(const Tree& unrooted, const Alignment& alignment, double share,
                                 const SubstitutionParameters& parameters, int partition)
    : tree_(unrooted),
      parameters_(parameters),
      partition_(partition),
      likelihood_(unrooted, std::vector<int>(unrooted.size()), alignment, rows_of_all_states(alignment),
                  parameters.model(partition).model().gamma_classes, share) {}

double DatedLikelihood::cost() const {
  const SequenceModel& model = parameters_.model(partition_).model();
  return std::pow(state_count(model.rates.alphabet) / 4.0, 1.5) * likelihood_.patterns().size() * model.gamma_classes;
}

double DatedLikelihood::evaluate(std::span<const double> point, std::span<double> gradient) {
  const int count = length_count(tree_);
  std::vector<double> lengths(tree_.size());
  for (int at = 0; at < count; ++at) lengths[at + 1] = point[at] * point[at] * point[at];
  const SequenceParameters& model = parameters_.model(partition_);
  const NamedValues values = parameters_.values_at(partition_, point);
  DenseGradient by;
  const double total = likelihood_.log_likelihood(model.mixture(values, std::move(lengths)), &by);
  for (int at = 0; at < count; ++at) gradient[at] = 3 * point[at] * point[at] * by.lengths[at + 1];

  // The gradient only steers the proposal, so an error in these differences cannot bias the draws.
  const SequenceSlopes slopes(model, values, by);
  const double here = slopes.of_matrix(values) + slopes.of_speeds(values);
  std::vector<double> nudged(point.begin(), point.end());
  for (std::size_t at = count; at < point.size(); ++at) {
    nudged[at] *= 1 - 1e-6;
    const NamedValues near = parameters_.values_at(partition_, nudged);
    gradient[at] = (slopes.of_matrix(near) + slopes.of_speeds(near) - here) / (nudged[at] - point[at]);
    nudged[at] = point[at];
  }
  return total;
}

}  // namespace codonbayes
