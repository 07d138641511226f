#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <vector>

namespace codonbayes {

/// The folder beside a run file that holds what has been sampled since that file was written. Its parts are named for
/// the `file_id` of the run file that they continue, so those of another, or of an earlier merge, are never read.
class Parts {
 public:
  explicit Parts(const std::filesystem::path& run_file);

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] std::filesystem::path temporary() const { return folder_ / "writing"; }
  [[nodiscard]] std::filesystem::path segment(std::uint64_t file_id, std::size_t first_draw) const;
  [[nodiscard]] std::filesystem::path checkpoint(std::uint64_t file_id, std::size_t iterations) const;

  /// Newest first.
  [[nodiscard]] std::vector<std::filesystem::path> checkpoints(std::uint64_t file_id) const;
  /// The segments and checkpoints of any run file.
  [[nodiscard]] std::vector<std::filesystem::path> all() const;

 private:
  std::filesystem::path folder_;
};

/// The file that a symbolic link leads to, so that all names of a run share its parts and its lock.
[[nodiscard]] std::filesystem::path follow_link(const std::filesystem::path& path);

}  // namespace codonbayes
