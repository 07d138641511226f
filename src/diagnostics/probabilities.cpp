#include "codonbayes/diagnostics/probabilities.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "codonbayes/core/site_variable.hpp"
#include "codonbayes/diagnostics/convergence.hpp"
#include "codonbayes/numeric/parallel.hpp"

namespace codonbayes {
namespace {

std::vector<double> errors_by_site(const SiteVariable& variable, std::span<const ChainOutput> chains) {
  const auto length_of = [](const ChainOutput& chain) { return chain.states.size(); };
  const std::size_t length = length_of(*std::ranges::min_element(chains, {}, length_of));
  std::vector<double> errors(variable.sites().labels.size());
  parallel_for(errors.size(), [&](std::size_t site) {
    ChainDraws draws(chains.size(), std::vector<double>(length));
    for (std::size_t chain = 0; chain < chains.size(); ++chain) {
      std::ranges::transform(std::span(chains[chain].states).last(length), draws[chain].begin(),
                             [&](const Values& state) { return variable.row(state, site).front(); });
    }
    const double error = mean_standard_error(draws);
    errors[site] = std::isnan(error) ? std::numeric_limits<double>::infinity() : error;
  });
  return errors;
}

}  // namespace

ProbabilityErrors probability_errors(const Schema& schema, std::span<const ChainOutput> chains) {
  ProbabilityErrors found;
  for (std::size_t place = 0; place < schema.state.size(); ++place) {
    if (schema.state[place].monitor != Monitor::kProbability) continue;
    const SiteVariable variable(schema, schema.state, place);
    const std::vector<double> errors = errors_by_site(variable, chains);
    const auto largest = std::ranges::max_element(errors);
    if (found.count == 0 || *largest > found.largest) {
      found.largest = *largest;
      found.largest_at = fmt::format("{}[{}]", variable.column(), variable.sites().labels[largest - errors.begin()]);
    }
    found.count += errors.size();
    found.too_large += std::ranges::count_if(errors, [](double error) { return error > kMaxProbabilityError; });
  }
  return found;
}

std::string describe(const ProbabilityErrors& errors, std::string_view indent) {
  if (errors.count == 0) return {};
  if (std::isinf(errors.largest)) {
    return fmt::format("{}Site probabilities: the states are too few to judge {}, or a value is not finite.\n", indent,
                       errors.largest_at);
  }
  return fmt::format("{}Site probabilities: worst Monte Carlo error {:.4f} (limit {:g}), at {}{}.\n", indent,
                     errors.largest, kMaxProbabilityError, errors.largest_at,
                     errors.passes() ? "" : fmt::format("; over the limit: {} of {}", errors.too_large, errors.count));
}

}  // namespace codonbayes
