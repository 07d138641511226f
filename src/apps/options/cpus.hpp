#pragma once

#include <filesystem>
#include <optional>

namespace codonbayes {

/// How many CPUs this process may use: the least of its affinity, its scheduler's allocation and its container's quota.
[[nodiscard]] int usable_cpus();

/// The tightest quota, rounded up, from a version-2 control group under `root` up to the root itself.
[[nodiscard]] std::optional<int> cpu_quota(const std::filesystem::path& root, const std::filesystem::path& group);

}  // namespace codonbayes
