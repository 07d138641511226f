#include "gene_list.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/tokenizer.hpp>
#include <cctype>
#include <charconv>
#include <climits>
#include <map>
#include <set>
#include <sstream>

#include "codonbayes/input/limits.hpp"
#include "codonbayes/input/text_file.hpp"

namespace codonbayes {
namespace {

namespace fs = std::filesystem;
using Cells = std::vector<std::string>;

constexpr std::size_t kLinesToJudge = 200;
constexpr std::size_t kLongestLine = 1 << 16;
constexpr std::uintmax_t kGzipRatio = 5;

bool is_among(std::string text, std::initializer_list<std::string_view> words) {
  for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return std::ranges::count(words, text) > 0;
}

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

fs::path without_gz(const fs::path& path) {
  return is_among(path.extension(), {".gz"}) ? path.stem() : path.filename();
}

/// Digits after the last dot are a version, as in `ENSG00000139618.17`.
std::string name_from(const fs::path& path) {
  const fs::path file = without_gz(path);
  return file.extension().string().find_first_not_of(".0123456789") == std::string::npos ? file : file.stem();
}

std::vector<Gene> genes_in_folder(const fs::path& folder, std::span<const fs::path> other_inputs, Notices& notices) {
  std::error_code error;
  std::vector<Gene> genes;
  std::set<std::string> left_out;
  for (fs::directory_iterator entry(folder, error); entry != fs::directory_iterator(); entry.increment(error)) {
    const fs::path& path = entry->path();
    const std::string name = path.filename();
    std::error_code ignored;
    const auto is_same = [&](const fs::path& input) { return fs::equivalent(input, path, ignored); };
    if (name.starts_with('.') || name.ends_with('~') || std::ranges::any_of(other_inputs, is_same)) continue;
    // A broken link counts, so that it shows in the table.
    if ((entry->exists(ignored) && !entry->is_regular_file(ignored)) ||
        is_among(without_gz(path).extension(),
                 {".nwk", ".newick", ".tre", ".tree", ".treefile", ".tsv", ".csv", ".toml", ".md", ".html", ".log",
                  ".fai", ".bak", ".h5", ".ini", ".db"})) {
      left_out.insert(name);
    } else {
      genes.push_back({"", path});
    }
  }
  if (error) throw InputError({folder}, "cannot read the folder: " + error.message(), "check its permissions");
  if (genes.empty()) {
    throw InputError({folder}, "there is no alignment in this folder",
                     "for alignments in folders below it, give a file that lists their paths");
  }
  if (!left_out.empty()) {
    notices.push_back(fmt::format("Left out of {}, as no alignments: {}{}.", folder.string(), *left_out.begin(),
                                  left_out.size() > 1 ? fmt::format(" and {} more", left_out.size() - 1) : ""));
  }
  return genes;
}

/// Where a list has its paths, and what they start from.
struct Layout {
  std::string separators;
  std::size_t column = 0;
  fs::path base;

  [[nodiscard]] Cells cells(const std::string& line) const {
    Cells found;
    for (const std::string& cell : boost::tokenizer(line, boost::escaped_list_separator<char>("", separators, "\""))) {
      const std::size_t first = cell.find_first_not_of(" \t");
      if (first != std::string::npos) {
        found.push_back(cell.substr(first, cell.find_last_not_of(" \t") + 1 - first));
      } else if (separators != " ") {
        found.emplace_back();
      }
    }
    return found;
  }

  /// Empty if that cell is.
  [[nodiscard]] fs::path path_in(const Cells& row) const {
    if (column >= row.size() || row[column].empty()) return {};
    std::string text = row[column];
    if (!is_file(base / text)) std::ranges::replace(text, '\\', '/');
    return base / text;
  }
};

/// The first of those under which most lines name a file.
Layout find_layout(const fs::path& list, std::span<const std::string> lines) {
  Layout best;
  std::size_t most = 0;
  for (const fs::path& base : {list.parent_path(), fs::path()}) {
    for (const char* separators : {"", "\t", ";", ",", " "}) {
      Layout layout{separators, 0, base};
      std::map<std::size_t, std::size_t> files;
      for (const std::string& line : lines.first(std::min(lines.size(), kLinesToJudge))) {
        const Cells row = layout.cells(line);
        for (layout.column = 0; layout.column < row.size(); ++layout.column) {
          if (!is_file(layout.path_in(row)) || ++files[layout.column] <= most) continue;
          most = files[layout.column];
          best = layout;
        }
      }
    }
  }
  if (most > 0) return best;
  throw InputError({list}, "this is neither a folder nor a list of alignments: its lines name no file that exists",
                   "give a folder, or a file with one path on each line, from that file's folder or from here");
}

std::vector<std::string> lines_of(const fs::path& list) {
  std::vector<std::string> lines;
  std::istringstream text(read_text_file(list));
  for (std::string line; std::getline(text, line);) {
    const std::size_t first = line.find_first_not_of(" \t,;\"");
    if (first == std::string::npos || line[first] == '#') continue;
    if (lines.size() == kMaxTableRows || line.size() > kLongestLine) {
      throw InputError({list}, fmt::format("a list has at most {} lines of {} bytes", kMaxTableRows, kLongestLine),
                       "give a folder of alignments, or a file with one path on each line");
    }
    lines.push_back(std::move(line));
  }
  return lines;
}

std::vector<Gene> genes_in_list(const fs::path& list, Notices& notices) {
  const std::vector<std::string> lines = lines_of(list);
  const Layout layout = find_layout(list, lines);
  const auto path_in = [&](const std::string& line) { return layout.path_in(layout.cells(line)); };

  // Above the first file that exists are titles, a header, and perhaps genes whose files are missing.
  auto line = std::ranges::find_if(lines, [&](const std::string& one) { return is_file(path_in(one)); });
  const fs::path extension = path_in(*line).extension();
  while (line != lines.begin() && !extension.empty() && path_in(line[-1]).extension() == extension) --line;
  std::optional<std::size_t> name_column;
  if (line == lines.begin() || path_in(line[-1]).empty()) {
    if (layout.column == 1) name_column = 0;
  } else {
    const Cells header = layout.cells(line[-1]);
    for (std::size_t column = header.size(); column-- > 0;) {
      if (column != layout.column && is_among(header[column], {"gene", "name", "id", "locus"})) name_column = column;
    }
  }
  if (line != lines.begin()) {
    notices.push_back(fmt::format("The genes of {} start below the line '{}'.", list.string(), line[-1]));
  }

  std::vector<Gene> genes;
  std::set<fs::path> seen;
  for (; line != lines.end(); ++line) {
    const Cells row = layout.cells(*line);
    const fs::path path = layout.path_in(row).lexically_normal();
    if (path.empty()) {
      notices.push_back(fmt::format("The line '{}' of {} has no path, and is left out.", *line, list.string()));
    } else if (!seen.insert(path).second) {
      notices.push_back(fmt::format("{} is listed again, and counts once.", path.string()));
    } else {
      genes.push_back({name_column && *name_column < row.size() ? row[*name_column] : "", path});
    }
  }
  return genes;
}

/// Files of one name are told apart by their folders.
void name_the_rest(std::vector<Gene>& genes) {
  std::map<std::string, int> uses;
  for (const Gene& gene : genes) ++uses[name_from(gene.alignment)];
  for (Gene& gene : genes) {
    if (!gene.name.empty()) continue;
    gene.name = name_from(gene.alignment);
    if (uses[gene.name] == 1) continue;
    gene.name = fs::absolute(gene.alignment).lexically_normal().parent_path().filename().string() + '_' + gene.name;
  }
}

}  // namespace

std::string Gene::folder_name() const {
  std::string folder;
  for (const unsigned char letter : name) {
    const bool special = letter < ' ' || letter == '/' || letter == '%' || (letter == '.' && folder.empty());
    folder += special ? fmt::format("%{:02X}", letter) : std::string(1, static_cast<char>(letter));
  }
  return folder;
}

std::vector<Gene> list_genes(const fs::path& folder_or_list, std::span<const fs::path> other_inputs, Notices& notices) {
  std::error_code error;
  std::vector<Gene> genes = fs::is_directory(folder_or_list, error)
                                ? genes_in_folder(folder_or_list, other_inputs, notices)
                                : genes_in_list(folder_or_list, notices);
  name_the_rest(genes);
  std::ranges::sort(genes, {}, [](const Gene& gene) { return std::tie(gene.name, gene.alignment); });
  const char* remedy = "give a list whose lines hold a short name of each gene's own, a tab, and its path";
  if (const auto twin = std::ranges::adjacent_find(genes, {}, &Gene::name); twin != genes.end()) {
    throw InputError(
        {folder_or_list},
        fmt::format("{} and {} would have the same name", twin->alignment.string(), twin[1].alignment.string()),
        fmt::format("leave one out, or {}", remedy));
  }
  for (Gene& gene : genes) {
    if (gene.name.empty() || gene.folder_name().size() > NAME_MAX) {
      throw InputError({folder_or_list}, fmt::format("'{}' gives no name for a folder", gene.alignment.string()),
                       remedy);
    }
    const std::uintmax_t bytes = fs::file_size(gene.alignment, error);
    gene.size = 1 + (error ? 0 : bytes * (is_among(gene.alignment.extension(), {".gz"}) ? kGzipRatio : 1));
  }
  return genes;
}

Shard chosen_shard(const Choices& choices) {
  const auto text = choices.get<std::string>("shard");
  if (!text) return {};
  std::size_t index = 0;
  std::size_t count = 0;
  const char* const end = text->data() + text->size();
  const char* const slash = std::from_chars(text->data(), end, index).ptr;
  if (*slash != '/' || std::from_chars(slash + 1, end, count).ptr != end || index < 1 || index > count) {
    throw InputError(choices.options.at("shard").where, fmt::format("shard cannot be '{}'", *text),
                     "give I/N with I from 1 to N, as in --shard 3/20");
  }
  return {index - 1, count};
}

std::vector<const Gene*> genes_of(Shard shard, std::span<const Gene> genes) {
  std::vector<const Gene*> by_size;
  for (const Gene& gene : genes) by_size.push_back(&gene);
  std::ranges::stable_sort(by_size, std::greater(), &Gene::size);

  std::set<std::pair<std::uintmax_t, std::size_t>> loads;
  for (std::size_t index = 0; index < std::min(shard.count, genes.size()); ++index) loads.emplace(0, index);
  std::vector<const Gene*> own;
  for (const Gene* gene : by_size) {
    const auto [load, lightest] = loads.extract(loads.begin()).value();
    loads.emplace(load + gene->size, lightest);
    if (lightest == shard.index) own.push_back(gene);
  }
  return own;
}

}  // namespace codonbayes
