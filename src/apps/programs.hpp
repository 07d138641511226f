#pragma once

#include <span>

#include "options/command.hpp"

namespace codonbayes {

/// `codonbayes`, offering these models.
[[nodiscard]] Program main_program(std::span<const Model> models);

/// `codonbayes-summarize`. It needs the models only to check a settings file that it shares with `codonbayes`.
[[nodiscard]] Program summarize_program(std::span<const Model> models);

}  // namespace codonbayes
