#pragma once

#include <functional>

namespace codonbayes {

/// Runs a program's body, prints what it throws, and gives the exit status: the body's own, 2 for an InputError, and 1
/// for any other failure, output that could not be written included.
[[nodiscard]] int exit_status_of(const std::function<int()>& body) noexcept;

}  // namespace codonbayes
