#include "codonbayes/blocks/declarations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "codonbayes/core/error.hpp"

namespace codonbayes {
namespace {

// Far beyond any meaningful value, and near enough to keep rates and their series within range.
constexpr double kSmallestFixed = 1e-8;
constexpr double kLargestFixed = 1e4;

void take_fixed(const Schema& schema, const Variable& variable, const std::vector<double>& given, Domain domain,
                std::span<double> values) {
  const Location where{"--set " + variable.name};
  if (given.size() != values.size()) {
    std::string remedy = "give one number";
    if (!variable.dimensions.empty()) {
      remedy =
          fmt::format("give them in the order {}", fmt::join(schema.dimension(variable.dimensions[0]).labels, ","));
    }
    throw InputError(where,
                     fmt::format("{} takes {} value{}, not {}", variable.name, values.size(),
                                 values.size() == 1 ? "" : "s", given.size()),
                     remedy);
  }
  const double least = domain == Domain::kReal ? -kLargestFixed : kSmallestFixed;
  for (const double value : given) {
    if (!(value >= least && value <= kLargestFixed)) {
      throw InputError(where, fmt::format("{} cannot be {}", variable.name, value),
                       fmt::format("give values from {} to {}", least, kLargestFixed));
    }
  }
  const double divisor = domain == Domain::kSimplex ? std::accumulate(given.begin(), given.end(), 0.0) : 1;
  std::ranges::transform(given, values.begin(), [&](double value) { return value / divisor; });
}

}  // namespace

void Declarations::dimension(std::string name, std::vector<std::string> labels) {
  if (std::ranges::find(schema_.dimensions, name, &Dimension::name) != schema_.dimensions.end()) return;
  schema_.dimensions.push_back({std::move(name), std::move(labels)});
}

bool Declarations::parameter(Variable variable, std::span<double> values, Domain domain) {
  const auto given = fixed_.find(variable.name);
  if (given != fixed_.end()) take_fixed(schema_, variable, given->second, domain, values);
  parameters_.push_back(variable.name);
  hidden(variable.name, values);
  derived(std::move(variable), saved_.back().get);
  return given == fixed_.end();
}

void Declarations::derived(Variable variable, Getter getter) {
  schema_.draw.push_back(std::move(variable));
  draw_.push_back(std::move(getter));
}

void Declarations::derived_scalar(Variable variable, std::function<double()> getter) {
  derived(std::move(variable), [getter = std::move(getter)] { return std::vector{getter()}; });
}

void Declarations::thinned(Variable variable, Getter getter) {
  schema_.state.push_back(std::move(variable));
  state_.push_back(std::move(getter));
}

void Declarations::constant(Variable variable, std::vector<double> values) {
  schema_.constant.push_back(std::move(variable));
  schema_.constant_values.push_back(std::move(values));
}

void Declarations::hidden(std::string name, Getter getter, Setter setter) {
  saved_.push_back({std::move(name), std::move(getter), std::move(setter)});
}

void Declarations::hidden(std::string name, std::span<double> values) {
  const auto set = [values, name](const std::vector<double>& saved) {
    if (saved.size() != values.size()) throw std::runtime_error("the checkpoint's " + name + " has the wrong size");
    std::ranges::copy(saved, values.begin());
  };
  hidden(
      std::move(name), [values] { return vector_of<double>(values); }, set);
}

void Declarations::refuse_unknown_fixed() const {
  for (const auto& [name, values] : fixed_) {
    if (std::ranges::find(parameters_, name) != parameters_.end()) continue;
    throw InputError({"--set " + name}, fmt::format("this analysis has no parameter '{}' to fix", name),
                     fmt::format("choose from {}", fmt::join(parameters_, ", ")));
  }
}

Values Declarations::collect(const std::vector<Getter>& getters) {
  Values values;
  for (const Getter& getter : getters) values.push_back(getter());
  return values;
}

std::vector<Acceptance> Declarations::acceptance() const {
  std::vector<Acceptance> rates;
  rates.reserve(acceptance_.size());
  for (const auto& getter : acceptance_) rates.push_back(getter());
  return rates;
}

Arrays Declarations::checkpoint() const {
  Arrays arrays;
  for (const Saved& saved : saved_) arrays[saved.name] = saved.get();
  return arrays;
}

void Declarations::restore(const Arrays& checkpoint) {
  for (const Saved& saved : saved_) {
    const auto found = checkpoint.find(saved.name);
    if (found == checkpoint.end()) throw std::runtime_error("the checkpoint has no " + saved.name);
    saved.set(found->second);
  }
  for (const auto& refresh : refreshers_) refresh();
}

void refuse_changed(const Settings& settings, const std::vector<Option>& options, std::string_view prefix,
                    const std::string& why, const std::string& otherwise) {
  for (const Option& option : options) {
    if (!option.name.starts_with(prefix) || settings.at(option.name) == option.default_value) continue;
    throw InputError({"--" + option.name}, "this option " + why, "leave it out, or " + otherwise);
  }
}

std::vector<std::string> letter_labels(std::string_view letters) {
  std::vector<std::string> labels;
  for (const char letter : letters) labels.emplace_back(1, letter);
  return labels;
}

}  // namespace codonbayes
