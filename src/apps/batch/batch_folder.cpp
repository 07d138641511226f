#include "batch_folder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <memory>
#include <random>
#include <sstream>
#include <thread>

#include "codonbayes/core/durable_write.hpp"
#include "codonbayes/report/page.hpp"
#include "codonbayes/store/files.hpp"
#include "codonbayes/summary/gene_table.hpp"
#include "reports.hpp"

namespace codonbayes {
namespace {

namespace fs = std::filesystem;

constexpr const char* kSettingsFile = "batch.tsv";
constexpr const char* kRecordFile = "record.tsv";
constexpr const char* kGenesFolder = "per-gene";
constexpr std::string_view kCellKey = "cell:";
constexpr auto kStatusNames =
    std::to_array<std::string_view>({"done", "unconverged", "unfinished", "bad_input", "conflict", "failed"});

std::string text_of(const Facts& facts) {
  std::string text = "key\tvalue\n";
  const auto add = [&](const std::string& cell, char end) {
    for (const char letter : cell) text += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
    text += end;
  };
  for (const auto& [key, value] : facts) {
    add(key, '\t');
    add(value, '\n');
  }
  return text;
}

Facts facts_in(std::istream&& text) {
  Facts facts;
  std::string line;
  std::getline(text, line);
  while (std::getline(text, line)) {
    const std::size_t tab = line.find('\t');
    if (tab != std::string::npos) facts.emplace_back(line.substr(0, tab), line.substr(tab + 1));
  }
  return facts;
}

GeneRecord record_from(const Facts& facts) {
  GeneRecord record;
  for (const auto& [key, value] : facts) {
    const auto* status = std::ranges::find(kStatusNames, value);
    if (key == "status" && status != kStatusNames.end()) record.status = GeneStatus(status - kStatusNames.begin());
    if (key == "message") record.message = value;
    if (key == "alignment") record.alignment = value;
    if (key == "request") record.request = value;
    if (key == "warning") record.warning = value;
    if (key == "disk_full") record.disk_full = true;
    if (key.starts_with(kCellKey)) record.cells.emplace_back(key.substr(kCellKey.size()), value);
  }
  return record;
}

/// Where locks do not reach other machines, two jobs can write one file at once, so each has a temporary of its own.
void replace(const fs::path& path, std::string_view text) {
  const std::string temporary = fmt::format(".{}.{:08x}", path.filename().string(), std::random_device()());
  replace_file(path, path.parent_path() / temporary, text);
}

/// Jobs take turns at the files that they share.
std::unique_ptr<FolderLock> await_turn(const fs::path& folder) {
  while (true) {
    auto lock = std::make_unique<FolderLock>(folder / ".turn");
    if (lock->status() != FolderLock::Status::kBusy) return lock;
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
}

}  // namespace

std::string_view name_of(GeneStatus status) { return kStatusNames.at(static_cast<std::size_t>(status)); }

std::string GeneRecord::text() const {
  Facts facts{{"message", message}, {"alignment", alignment}, {"request", request}};
  if (!warning.empty()) facts.emplace_back("warning", warning);
  if (disk_full) facts.emplace_back("disk_full", "yes");
  for (const auto& [column, cell] : cells) facts.emplace_back(std::string(kCellKey) + column, cell);
  facts.emplace_back("status", name_of(status));  // Last, so that a record that is cut short is unfinished.
  return text_of(facts);
}

GeneRecord GeneRecord::from_text(const std::string& text) { return record_from(facts_in(std::istringstream(text))); }

BatchFolder::BatchFolder(fs::path path, std::string request) : path_(std::move(path)), request_(std::move(request)) {}

Files BatchFolder::settings_in(const fs::path& path) {
  const Facts facts = facts_in(std::ifstream(path / kSettingsFile));
  return {facts.begin(), facts.end()};
}

void BatchFolder::claim(const Files& settings, bool force) const {
  make_folder(path_);
  const auto turn = await_turn(path_);
  const Files stored = settings_in(path_);
  if (stored == settings) return;
  if (!force && stored.contains("method")) {
    Files differing;
    std::ranges::set_symmetric_difference(stored, settings, std::inserter(differing, differing.end()));
    std::string names;
    for (const auto& setting : differing) names += (names.empty() ? "" : ", ") + setting.first;
    throw InputError({path_}, "it holds a different batch, which differs in: " + names,
                     "choose another folder with -o, or add --force, which replaces only the genes whose analysis "
                     "changes");
  }
  for (const fs::path& file : {table(), path_ / kReportFile, path_ / kSettingsFile}) {
    if (force || !fs::exists(file)) continue;
    throw InputError({file}, "this file would be lost, and it is not the result of a batch",
                     "choose another folder with -o, or replace it with --force");
  }
  replace(path_ / kSettingsFile, text_of({settings.begin(), settings.end()}));
}

fs::path BatchFolder::folder_of(const Gene& gene) const { return path_ / kGenesFolder / gene.folder_name(); }

GeneRecord BatchFolder::record_of(const Gene& gene) const {
  GeneRecord record = record_from(facts_in(std::ifstream(folder_of(gene) / kRecordFile)));
  return record.request == request_ && record.status != GeneStatus::kUnfinished ? record : GeneRecord();
}

bool BatchFolder::has_newer_run(const Gene& gene) const {
  std::error_code absent;  // Gives the earliest time.
  return fs::last_write_time(folder_of(gene) / kGeneRunFile, absent) >
         fs::last_write_time(folder_of(gene) / kRecordFile, absent);
}

void BatchFolder::forget(const Gene& gene) const { fs::remove(folder_of(gene) / kRecordFile); }

void BatchFolder::save(const Gene& gene, GeneRecord record) const {
  record.request = request_;
  // Not synced, which would keep the next genes waiting. A record that is lost or cut short is made again.
  const fs::path path = folder_of(gene) / kRecordFile;
  std::ofstream file(path);
  file << record.text();
  file.close();
  if (!file) fail_to_write(path, errno);
}

fs::path BatchFolder::table() const { return path_ / "genes.tsv"; }

std::map<GeneStatus, std::size_t> BatchFolder::write_table(std::span<const Gene> genes) const {
  const auto turn = await_turn(path_);
  std::map<GeneStatus, std::size_t> counts;
  std::vector<GeneRow> rows;
  for (const Gene& gene : genes) {
    GeneRecord record = record_of(gene);
    ++counts[record.status];
    rows.push_back({gene.name, std::string(name_of(record.status)), record.status == GeneStatus::kDone,
                    std::move(record.cells), std::move(record.message)});
  }
  std::string text = gene_table(rows);
  replace(table(), text);
  replace(path_ / kReportFile, page_of_batch(settings_in(path_), std::move(text)));
  return counts;
}

}  // namespace codonbayes
