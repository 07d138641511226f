#pragma once

#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

namespace codonbayes {

/// Real data and other programs' values. Tests on them are skipped where they are absent.
inline const std::filesystem::path kShared = std::filesystem::path(CODONBAYES_SOURCE_DIR) / ".." / "shared";

using Row = std::map<std::string, std::string>;

/// The rows of a tab-separated table, by the names of its columns.
inline std::vector<Row> read_rows(const std::filesystem::path& path) {
  std::ifstream file(path);
  std::string header;
  std::getline(file, header);
  std::vector<Row> rows;
  for (std::string line; std::getline(file, line);) {
    std::istringstream names(header);
    std::istringstream cells(line);
    Row& row = rows.emplace_back();
    for (std::string name; std::getline(names, name, '\t');) std::getline(cells, row[name], '\t');
  }
  return rows;
}

}  // namespace codonbayes
