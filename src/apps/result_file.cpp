#include "result_file.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <string>
#include <system_error>
#include <utility>

#include "codonbayes/core/durable_write.hpp"
#include "codonbayes/core/error.hpp"

namespace codonbayes {

ResultFile::ResultFile(std::filesystem::path path, bool force) : path_(std::move(path)) {
  namespace fs = std::filesystem;
  if (path_ == "-") {
    file_ = {stdout, std::fflush};
    return;
  }
  std::error_code unknown;
  const fs::file_status status = fs::status(path_, unknown);
  if (fs::is_directory(status) || !path_.has_filename())
    throw InputError({path_}, "this is a folder", "name a file with -o");
  // An empty file, as mktemp makes them, holds no result.
  if (fs::is_regular_file(status) && !force && !fs::is_empty(path_)) {
    earlier_.open(path_, std::ios::binary);
    return;
  }
  if (!fs::is_other(status)) {
    if (fs::exists(status)) path_ = fs::canonical(path_);  // A link stays one.
    if (path_.has_parent_path()) fs::create_directories(path_.parent_path(), unknown);
    temporary_ = path_.parent_path() / fmt::format(".{}.{}", path_.filename().string(), getpid());
  }
  file_.reset(std::fopen((temporary_.empty() ? path_ : temporary_).c_str(), "wb"));
  if (file_) return;
  const int error = errno;
  if (is_lack_of_room(error)) fail_to_write(path_, error);
  throw InputError({path_}, "this file cannot be written: " + std::generic_category().message(error),
                   "choose another with -o");
}

ResultFile::~ResultFile() {
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

void ResultFile::append(std::string_view text) {
  if (file_) {
    if (std::fwrite(text.data(), 1, text.size(), file_.get()) != text.size()) fail_to_write(path_, errno);
    return;
  }
  std::string held(text.size(), '\0');
  if (!earlier_.read(held.data(), std::ssize(held)) || held != text) refuse_to_replace();
}

void ResultFile::finish() {
  if (!file_) {
    if (earlier_.peek() != EOF) refuse_to_replace();
    return;
  }
  if (std::fflush(file_.get()) != 0) fail_to_write(path_, errno);
  if (temporary_.empty()) return;
  if (::fsync(fileno(file_.get())) != 0 || std::fclose(file_.release()) != 0 ||
      std::rename(temporary_.c_str(), path_.c_str()) != 0) {
    fail_to_write(path_, errno);
  }
}

void ResultFile::refuse_to_replace() const {
  throw InputError({path_}, "this file would be lost, and it is not a result of the same analysis",
                   "choose another with -o, or replace it with --force");
}

}  // namespace codonbayes
