#include "codonbayes/core/error.hpp"

#include <fmt/core.h>

#include <utility>

namespace codonbayes {
namespace {

std::string describe(const std::vector<Fault>& faults) {
  std::string text;
  for (const auto& [where, cause, remedy] : faults) {
    if (!text.empty()) text += '\n';
    text += where.source;
    if (where.line > 0) text += fmt::format(":{}", where.line);
    if (where.column > 0) text += fmt::format(":{}", where.column);
    text += fmt::format("{}error: {}\n  hint: {}", where.source.empty() ? "" : ": ", cause, remedy);
  }
  return text;
}

}  // namespace

InputError::InputError(Location where, std::string cause, std::string remedy)
    : InputError(std::vector<Fault>{{std::move(where), std::move(cause), std::move(remedy)}}) {}

InputError::InputError(std::vector<Fault> faults) : std::runtime_error(describe(faults)), faults_(std::move(faults)) {}

}  // namespace codonbayes
