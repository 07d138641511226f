#pragma once

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <memory>
#include <string_view>

namespace codonbayes {

/// A result that may be too large for memory. It appears under its name only once it is whole. Without `force`, an
/// existing file is compared instead of written, and InputError is thrown at the first difference. The name `-`, a pipe
/// and a device are simply written to.
class ResultFile {
 public:
  ResultFile(std::filesystem::path path, bool force);
  ResultFile(const ResultFile&) = delete;
  ResultFile& operator=(const ResultFile&) = delete;
  ~ResultFile();

  void append(std::string_view text);
  void finish();

 private:
  [[noreturn]] void refuse_to_replace() const;

  std::filesystem::path path_;
  std::filesystem::path temporary_;
  std::ifstream earlier_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
};

}  // namespace codonbayes
