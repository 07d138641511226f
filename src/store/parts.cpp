#include "parts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <string>

namespace codonbayes {

namespace fs = std::filesystem;

Parts::Parts(const fs::path& run_file) : folder_(run_file.string() + ".parts") {}

fs::path Parts::segment(std::uint64_t file_id, std::size_t first_draw) const {
  return folder_ / fmt::format("{:016x}-{:010}.segment", file_id, first_draw);
}

fs::path Parts::checkpoint(std::uint64_t file_id, std::size_t iterations) const {
  return folder_ / fmt::format("{:016x}-{:010}.checkpoint", file_id, iterations);
}

std::vector<fs::path> Parts::checkpoints(std::uint64_t file_id) const {
  const std::string prefix = fmt::format("{:016x}-", file_id);
  std::vector<fs::path> paths = all();
  std::erase_if(paths, [&](const fs::path& path) {
    return path.extension() != ".checkpoint" || !path.filename().string().starts_with(prefix);
  });
  std::ranges::sort(paths, std::greater<>());
  return paths;
}

std::vector<fs::path> Parts::all() const {
  std::vector<fs::path> paths;
  std::error_code error;
  for (fs::directory_iterator entry(folder_, error); entry != fs::directory_iterator(); entry.increment(error)) {
    const fs::path& path = entry->path();
    if (path.extension() == ".segment" || path.extension() == ".checkpoint") paths.push_back(path);
  }
  if (error && error != std::errc::no_such_file_or_directory && error != std::errc::not_a_directory) {
    throw std::system_error(error, "cannot read " + folder_.string());
  }
  return paths;
}

fs::path follow_link(const fs::path& path) {
  constexpr int kMaxLinks = 40;
  fs::path target = path;
  std::error_code error;
  for (int link = 0; link < kMaxLinks && fs::is_symlink(target, error); ++link) {
    target = target.parent_path() / fs::read_symlink(target);
  }
  return target;
}

}  // namespace codonbayes
