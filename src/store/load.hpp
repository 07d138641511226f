#pragma once

#include <filesystem>

#include "codonbayes/core/error.hpp"
#include "layout.hpp"

namespace codonbayes {

/// The run file, continued by the newest sound checkpoint beside it. Throws as `read_run` does.
[[nodiscard]] RunState load_run(const std::filesystem::path& path, Purpose purpose, Notices& notices);

}  // namespace codonbayes
