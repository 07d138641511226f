#pragma once

#include <optional>
#include <span>

#include "options/command.hpp"

namespace codonbayes {

/// If the words are those of `codonbayes fit --ctl FILE`, prints the equivalent command, with the other words after
/// it, and returns its exit status.
[[nodiscard]] std::optional<int> run_control_file(const Program& program, std::span<const char* const> words);

}  // namespace codonbayes
