#include "codonbayes/core/predictor.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "codonbayes/core/error.hpp"

namespace codonbayes {

std::span<const double> StoredState::find(std::string_view name) const {
  const auto place_in = [&](const std::vector<Variable>& list) -> std::size_t {
    return std::ranges::find(list, name, &Variable::name) - list.begin();
  };
  if (const std::size_t place = place_in(schema->state); place < schema->state.size())
    return chain->states[index][place];
  const std::size_t place = place_in(schema->draw);
  if (place == schema->draw.size()) return {};
  const std::size_t size = schema->size_of(schema->draw[place]);
  return std::span(chain->draws[place]).subspan(draw() * size, size);
}

std::span<const double> StoredState::at(std::string_view name) const {
  const std::span<const double> values = find(name);
  if (!values.empty()) return values;
  throw InputError({"RUN.h5"}, fmt::format("the run does not store {}, which predictions need", name),
                   "repeat the run with this version of CodonBayes");
}

}  // namespace codonbayes
