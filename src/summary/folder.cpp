#include "codonbayes/summary/folder.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <boost/uuid/name_generator_sha1.hpp>
#include <boost/uuid/nil_generator.hpp>
#include <boost/uuid/uuid_io.hpp>
#include <fstream>
#include <iterator>
#include <set>
#include <system_error>

#include "codonbayes/core/durable_write.hpp"
#include "codonbayes/core/error.hpp"
#include "codonbayes/data/text.hpp"

namespace codonbayes {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kAbout = "about.tsv";
constexpr std::string_view kFingerprintRow = "fingerprint\t";
constexpr std::string_view kFileRow = "file\t";

/// What a folder's `about.tsv` says, if it has one.
struct Earlier {
  std::string fingerprint;
  std::set<std::string> files;
};

Earlier read_about(const fs::path& folder) {
  Earlier earlier;
  std::ifstream in(folder / kAbout);
  for (std::string line; std::getline(in, line);) {
    if (line.ends_with('\r')) line.pop_back();
    if (line.starts_with(kFingerprintRow)) earlier.fingerprint = line.substr(kFingerprintRow.size());
    if (line.starts_with(kFileRow)) earlier.files.insert(fs::path(line.substr(kFileRow.size())).filename());
  }
  if (earlier.fingerprint.empty()) return {};
  earlier.files.emplace(kAbout);
  return earlier;
}

std::string about(const Results& results) {
  std::string text = "key\tvalue\n";
  for (const auto& [key, value] : results.facts) text += fmt::format("{}\t{}\n", key, tsv_cell(value));
  text += fmt::format("{}{}\n", kFingerprintRow, results.fingerprint);
  for (const auto& file : results.files) text += fmt::format("{}{}\n", kFileRow, file.first);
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

}  // namespace

std::string fingerprint_of(const Files& texts) {
  boost::uuids::uuid digest = boost::uuids::nil_uuid();
  for (const auto& [name, text] : texts) {
    digest = boost::uuids::name_generator_sha1(digest)(name);
    digest = boost::uuids::name_generator_sha1(digest)(text.data(), text.size());
  }
  return to_string(digest);
}

void write_results(const fs::path& folder, const Results& results, bool force) {
  std::error_code failure;
  fs::create_directories(folder, failure);
  if (failure) {
    throw InputError({folder}, "this cannot be the folder for the results: " + failure.message(),
                     "choose another with -o");
  }

  const Earlier earlier = read_about(folder);
  if (!force && !earlier.fingerprint.empty() && earlier.fingerprint != results.fingerprint) {
    throw InputError({folder}, "it holds the results of a different analysis",
                     "choose another folder with -o, or replace them with --force");
  }

  // The list goes last, so that it never vouches for the files of another analysis.
  std::vector<std::pair<std::string_view, std::string_view>> files(results.files.begin(), results.files.end());
  const std::string about_text = about(results);
  files.emplace_back(kAbout, about_text);
  for (const auto& [name, text] : files) {
    const fs::path place = folder / name;
    if (place.filename() != name) throw std::invalid_argument(fmt::format("'{}' cannot name a result file", name));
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
    if (name != kAbout && !results.files.contains(name) && fs::is_regular_file(folder / name))
      fs::remove(folder / name);
  }
}

}  // namespace codonbayes
