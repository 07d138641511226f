#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>

#include "codonbayes/summary/folder.hpp"
#include "gene_list.hpp"

namespace codonbayes {

inline constexpr const char* kGeneRunFile = "run.h5";

enum class GeneStatus { kDone, kUnconverged, kUnfinished, kBadInput, kConflict, kFailed };

[[nodiscard]] std::string_view name_of(GeneStatus status);

/// What became of a gene.
struct GeneRecord {
  GeneStatus status = GeneStatus::kUnfinished;
  std::string message = {};
  Facts cells = {};
  std::string alignment = {};  ///< Its fingerprint.
  std::string request = {};    ///< The fingerprint of all else that the record depends on.
  std::string warning = {};    ///< Of lost work.
  bool disk_full = false;

  /// Whether trying again would change nothing.
  [[nodiscard]] bool is_final() const { return status == GeneStatus::kDone || status == GeneStatus::kUnconverged; }

  [[nodiscard]] std::string text() const;
  [[nodiscard]] static GeneRecord from_text(const std::string& text);
};

/// The folder that the jobs of a batch share: its settings, a folder and a record for each gene, and their table.
class BatchFolder {
 public:
  BatchFolder(std::filesystem::path path, std::string request);

  /// Those of the batch that the folder holds, if any.
  [[nodiscard]] static Files settings_in(const std::filesystem::path& path);
  /// Stores the settings. Unless forced, throws InputError if the folder holds other ones, or a table of no batch.
  void claim(const Files& settings, bool force) const;

  [[nodiscard]] std::filesystem::path folder_of(const Gene& gene) const;
  /// Unfinished unless there is a record for this request.
  [[nodiscard]] GeneRecord record_of(const Gene& gene) const;
  /// Whether the gene's run was written after its record, as by `codonbayes resume`.
  [[nodiscard]] bool has_newer_run(const Gene& gene) const;
  void forget(const Gene& gene) const;
  void save(const Gene& gene, GeneRecord record) const;

  [[nodiscard]] std::filesystem::path table() const;
  /// From the records that all jobs have saved so far. Returns the numbers of genes.
  [[nodiscard]] std::map<GeneStatus, std::size_t> write_table(std::span<const Gene> genes) const;

 private:
  std::filesystem::path path_;
  std::string request_;
};

}  // namespace codonbayes
