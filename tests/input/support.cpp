#include "support.hpp"

namespace codonbayes {

std::string refusal_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(accepted)";
}

std::string Inputs::refusal() const {
  return refusal_of([this] { std::ignore = load(); });
}

}  // namespace codonbayes
