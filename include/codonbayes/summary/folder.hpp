#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace codonbayes {

/// Texts by the names of their files, which may lie one folder down: `m8/sites.tsv`.
using Files = std::map<std::string, std::string, std::less<>>;

using Facts = std::vector<std::pair<std::string, std::string>>;

/// Results that go into one folder.
struct Results {
  Files files;
  std::string fingerprint;  ///< Equal for results that may replace each other.
  Facts facts;              ///< How they were made.
};

/// A short text that differs if any name or text does.
[[nodiscard]] std::string fingerprint_of(const Files& texts);

/// For results. Throws InputError if the path cannot be a folder, and std::system_error if the disk is full.
void make_folder(const std::filesystem::path& folder);

/// Throws InputError if the folder holds results with another fingerprint.
void refuse_other_results(const std::filesystem::path& folder, const std::string& fingerprint);

/// Writes the files, and `about.tsv` with the facts, the fingerprint and the files' names. Files that an earlier
/// `about.tsv` lists and that are now obsolete are removed; others are left alone. No file is ever half written, and a
/// failed write leaves the earlier results whole.
/// Unless forced, throws InputError rather than replace what is not a result with the same fingerprint.
void write_results(const std::filesystem::path& folder, const Results& results, bool force);

}  // namespace codonbayes
