#include "codonbayes/core/site_variable.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

namespace codonbayes {

SiteVariable::SiteVariable(const Schema& schema, const std::vector<Variable>& list, std::size_t place)
    : variable_(&list.at(place)), place_(place) {
  if (!variable_->indexed_by.empty()) {
    index_place_ = std::ranges::find(list, variable_->indexed_by, &Variable::name) - list.begin();
  }
  sites_ = &schema.dimension(list.at(index_place_.value_or(place)).dimensions.at(0));
  if (variable_->dimensions.size() > 1) elements_ = schema.dimension(variable_->dimensions[1]).labels;
}

std::span<const double> SiteVariable::row(const Values& sample, std::size_t site) const {
  const std::size_t width = std::max<std::size_t>(1, elements_.size());
  const double number = index_place_ ? sample[*index_place_].at(site) : static_cast<double>(site);
  const std::size_t rows = sample[place_].size() / width;
  if (!(number >= 0 && number < static_cast<double>(rows))) {
    throw std::runtime_error(fmt::format("the run is damaged: {} has no row for site {}", variable_->name, site + 1));
  }
  return std::span(sample[place_]).subspan(static_cast<std::size_t>(number) * width, width);
}

std::vector<double> SiteVariable::values(std::span<const Values* const> samples, std::size_t site) const {
  std::vector<double> picked(samples.size());
  std::ranges::transform(samples, picked.begin(), [&](const Values* sample) { return row(*sample, site).front(); });
  return picked;
}

}  // namespace codonbayes
