#include "codonbayes/summary/folder.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <boost/uuid/name_generator_sha1.hpp>
#include <boost/uuid/nil_generator.hpp>
#include <boost/uuid/uuid_io.hpp>
#include <fstream>
#include <iterator>
#include <set>
#include <system_error>
#include <utility>

#include "codonbayes/core/durable_write.hpp"
#include "codonbayes/core/error.hpp"
#include "codonbayes/data/text.hpp"
#include "codonbayes/summary/inner_results.hpp"

namespace codonbayes {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kAbout = "about.tsv";
constexpr std::string_view kFingerprintRow = "fingerprint\t";
constexpr std::string_view kFileRow = "file\t";
constexpr std::string_view kFolderRow = "folder\t";

/// The fingerprints of the results that lie in folders of their own, by those folders' names.
using InnerResults = std::map<std::string, std::string>;

/// What a folder's `about.tsv` says, if it has one.
struct Earlier {
  std::string fingerprint;
  std::set<std::string> files;
  InnerResults inner;

  [[nodiscard]] InnerResults inner_of(const Results& results) const {
    return results.fingerprint == fingerprint ? inner : InnerResults();
  }
};

/// Whether the name is that of a file in the folder, or in a folder directly below it.
bool stays_inside(const fs::path& name) {
  const auto is_plain = [](const fs::path& part) { return !part.empty() && part != "." && part != ".."; };
  return name.is_relative() && !name.empty() && std::distance(name.begin(), name.end()) <= 2 &&
         std::all_of(name.begin(), name.end(), is_plain);
}

Earlier read_about(const fs::path& folder) {
  Earlier earlier;
  std::ifstream in(folder / kAbout);
  for (std::string line; std::getline(in, line);) {
    if (line.ends_with('\r')) line.pop_back();
    if (line.starts_with(kFingerprintRow)) earlier.fingerprint = line.substr(kFingerprintRow.size());
    if (line.starts_with(kFileRow) && stays_inside(line.substr(kFileRow.size())))
      earlier.files.insert(line.substr(kFileRow.size()));
    if (const std::size_t space = line.rfind(' '); line.starts_with(kFolderRow) && space != std::string::npos) {
      const std::string name = line.substr(kFolderRow.size(), space - kFolderRow.size());
      if (stays_inside(fs::path(name) / kAbout)) earlier.inner[name] = line.substr(space + 1);
    }
  }
  if (earlier.fingerprint.empty()) return {};
  earlier.files.emplace(kAbout);
  return earlier;
}

std::string about(const Results& results, const InnerResults& inner) {
  std::string text = "key\tvalue\n";
  for (const auto& [key, value] : results.facts) text += fmt::format("{}\t{}\n", key, tsv_cell(value));
  text += fmt::format("{}{}\n", kFingerprintRow, results.fingerprint);
  for (const auto& file : results.files) text += fmt::format("{}{}\n", kFileRow, file.first);
  for (const auto& [name, fingerprint] : inner) text += fmt::format("{}{} {}\n", kFolderRow, name, fingerprint);
  return text;
}

bool holds(const fs::path& path, std::string_view text) {
  std::ifstream in(path, std::ios::binary);
  return fs::file_size(path) == text.size() && std::equal(text.begin(), text.end(), std::istreambuf_iterator(in));
}

/// Files that are written beside their places, and moved there only once all are whole.
class Staging {
 public:
  Staging() = default;
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging() {
    std::error_code ignored;
    for (const auto& place : places_) fs::remove(temporary(place), ignored);
  }

  void write(const fs::path& place, std::string_view text) {
    fs::create_directory(place.parent_path());
    places_.push_back(place);
    if (const int error = write_durably(temporary(place), text); error != 0) fail_to_write(place, error);
  }

  void commit() const {
    for (const auto& place : places_) fs::rename(temporary(place), place);
  }

 private:
  static fs::path temporary(const fs::path& place) {
    return place.parent_path() / fmt::format(".{}.{}", place.filename().string(), getpid());
  }

  std::vector<fs::path> places_;
};

/// Also removes its folder, if nothing else is left there.
void remove_result(const fs::path& place) {
  if (!fs::is_regular_file(place)) return;
  fs::remove(place);
  if (fs::is_empty(place.parent_path())) fs::remove(place.parent_path());
}

/// Results that another command has put there since are left alone.
void remove_inner_results(const fs::path& folder, const std::string& fingerprint) {
  const Earlier held = read_about(folder);
  if (held.fingerprint != fingerprint) return;
  for (const auto& name : held.files) {
    if (name != kAbout) remove_result(folder / name);
  }
  remove_result(folder / kAbout);
}

void replace_results(const fs::path& folder, const Earlier& earlier, const Results& results, const InnerResults& inner,
                     bool force) {
  if (!force) refuse_other_results(folder, results.fingerprint);

  // The list goes last, so that it never vouches for the files of another analysis.
  std::vector<std::pair<std::string_view, std::string_view>> files(results.files.begin(), results.files.end());
  const std::string about_text = about(results, inner);
  files.emplace_back(kAbout, about_text);
  for (const auto& [name, text] : files) {
    const fs::path place = folder / name;
    if (!stays_inside(name)) throw std::invalid_argument(fmt::format("'{}' cannot name a result file", name));
    if (fs::is_directory(place))
      throw InputError({place}, "a folder is in the way of this file", "choose another with -o");
    if (!force && fs::exists(place) && !earlier.files.contains(std::string(name)) && !holds(place, text)) {
      throw InputError({place}, "this file would be lost, and it is not a result of the same analysis",
                       "choose another folder with -o, or replace it with --force");
    }
  }

  Staging staging;
  for (const auto& [name, text] : files) staging.write(folder / name, text);
  staging.commit();
  for (const auto& name : earlier.files) {
    if (name != kAbout && !results.files.contains(name)) remove_result(folder / name);
  }
  for (const auto& [name, fingerprint] : earlier.inner) {
    if (!inner.contains(name)) remove_inner_results(folder / name, fingerprint);
  }
}

}  // namespace

std::string fingerprint_of(const Files& texts) {
  boost::uuids::uuid digest = boost::uuids::nil_uuid();
  for (const auto& [name, text] : texts) {
    digest = boost::uuids::name_generator_sha1(digest)(name);
    digest = boost::uuids::name_generator_sha1(digest)(text.data(), text.size());
  }
  return to_string(digest);
}

void make_folder(const fs::path& folder) {
  std::error_code failure;
  fs::create_directories(folder, failure);
  if (is_lack_of_room(failure.value())) fail_to_write(folder, failure.value());
  if (failure) {
    throw InputError({folder}, "this cannot be the folder for the results: " + failure.message(),
                     "choose another with -o");
  }
}

void refuse_other_results(const fs::path& folder, const std::string& fingerprint) {
  const std::string earlier = read_about(folder).fingerprint;
  if (!earlier.empty() && earlier != fingerprint) {
    throw InputError({folder}, "it holds the results of a different analysis",
                     "choose another folder with -o, or replace them with --force");
  }
}

void write_results(const fs::path& folder, const Results& results, bool force) {
  make_folder(folder);
  const Earlier earlier = read_about(folder);
  replace_results(folder, earlier, results, earlier.inner_of(results), force);
}

void record_inner_results(const fs::path& folder, const std::string& name, const Results& unfinished, bool force) {
  const Earlier earlier = read_about(folder);
  InnerResults inner = earlier.inner_of(unfinished);
  const std::string fingerprint = read_about(folder / name).fingerprint;
  if (std::exchange(inner[name], fingerprint) != fingerprint)
    replace_results(folder, earlier, unfinished, inner, force);
}

}  // namespace codonbayes
