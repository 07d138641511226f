#include "codonbayes/core/run.hpp"

#include <utility>

namespace codonbayes {

void ChainOutput::keep_states(const std::function<bool(std::size_t)>& wanted) {
  std::size_t kept = 0;
  for (std::size_t index = 0; index < states.size(); ++index) {
    if (!wanted(state_draws[index])) continue;
    std::swap(states[kept], states[index]);
    state_draws[kept++] = state_draws[index];
  }
  states.resize(kept);
  state_draws.resize(kept);
}

}  // namespace codonbayes
