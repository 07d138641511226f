#include "codonbayes/store/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>
#include <utility>

#include "codonbayes/core/durable_write.hpp"

namespace codonbayes {
namespace {

namespace fs = std::filesystem;

/// Makes a rename last through a loss of power. Not every file system can, and the rename stands either way.
void sync_folder(const fs::path& folder) {
  const int descriptor = ::open(folder.empty() ? "." : folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return;
  ::fsync(descriptor);
  ::close(descriptor);
}

bool is_still_named(int descriptor, const fs::path& path) {
  struct stat opened {};
  struct stat named {};
  return ::fstat(descriptor, &opened) == 0 && ::stat(path.c_str(), &named) == 0 && opened.st_ino == named.st_ino;
}

}  // namespace

void replace_file(const fs::path& path, const fs::path& temporary, std::string_view bytes) {
  int error = write_durably(temporary, bytes);
  if (error == 0 && std::rename(temporary.c_str(), path.c_str()) != 0) error = errno;
  if (error != 0) {
    ::unlink(temporary.c_str());
    fail_to_write(path, error);
  }
  sync_folder(path.parent_path());
}

FolderLock::FolderLock(fs::path folder) : folder_(std::move(folder)) {
  const fs::path path = folder_ / "lock";
  // A holder that is just ending removes the file and the folder, and a lock on a removed file excludes nobody.
  constexpr int kTries = 100;
  for (int attempt = 0; attempt < kTries; ++attempt) {
    std::error_code error;
    fs::create_directories(folder_, error);
    if (error == std::errc::file_exists && attempt + 1 < kTries) continue;
    if (error) fail_to_write(folder_, error.value());
    descriptor_ = ::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, DEFFILEMODE);
    if (descriptor_ < 0) {
      if (errno == ENOENT) continue;
      fail_to_write(path, errno);
    }
    if (::flock(descriptor_, LOCK_EX | LOCK_NB) != 0) {
      status_ = errno == EWOULDBLOCK ? Status::kBusy : Status::kUnsupported;
      return;
    }
    if (is_still_named(descriptor_, path)) return;
    ::close(descriptor_);
  }
  fail_to_write(path, ENOENT);
}

FolderLock::~FolderLock() {
  if (status_ != Status::kBusy) ::unlink((folder_ / "lock").c_str());
  ::close(descriptor_);
  if (status_ != Status::kBusy) ::rmdir(folder_.c_str());
}

}  // namespace codonbayes
