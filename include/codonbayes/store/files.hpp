#pragma once

#include <filesystem>
#include <string_view>

namespace codonbayes {

/// Writes and syncs `temporary`, then renames it, so that `path` always holds all the old bytes or all the new.
/// Throws std::system_error, naming `path`.
void replace_file(const std::filesystem::path& path, const std::filesystem::path& temporary, std::string_view bytes);

/// Makes a folder and holds a lock in it, which the system frees when the process dies. On release the folder is
/// removed if it is empty.
class FolderLock {
 public:
  enum class Status { kHeld, kBusy, kUnsupported };

  explicit FolderLock(std::filesystem::path folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

  [[nodiscard]] Status status() const { return status_; }

 private:
  std::filesystem::path folder_;
  int descriptor_ = -1;
  Status status_ = Status::kHeld;
};

}  // namespace codonbayes
