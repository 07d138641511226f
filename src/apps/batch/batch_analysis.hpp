#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "batch_folder.hpp"
#include "options/command.hpp"

namespace codonbayes {

/// What a batch does to each gene: `run` and the summary, or `fit`.
class BatchAnalysis {
 public:
  /// Throws InputError for whatever would be wrong with every gene.
  explicit BatchAnalysis(Request& request);

  [[nodiscard]] bool samples() const { return samples_; }
  /// The tree and the tables.
  [[nodiscard]] std::vector<std::filesystem::path> shared_files() const;
  /// What all genes of a folder must share.
  [[nodiscard]] const Files& settings() const { return settings_; }
  /// Of the settings, and of the options that may change between tries but alter a gene's record.
  [[nodiscard]] std::string fingerprint() const;

  /// Whether the record is final, and is of the alignment as it is now.
  [[nodiscard]] static bool is_up_to_date(const GeneRecord& record, const Gene& gene);

  /// For a process of its own, whose output it sends to the gene's log. A failure is in the record.
  [[nodiscard]] GeneRecord analyse(const Gene& gene, const std::filesystem::path& folder, int threads) const;

 private:
  void describe_settings(const Dataset& whole);
  [[nodiscard]] Dataset load(const Gene& gene, Request& request, GeneRecord& record) const;

  Request request_;
  bool samples_;
  std::map<std::filesystem::path, std::string> texts_;  ///< Read once, so that an edit cannot split a job in two.
  std::map<int, std::string> marks_;
  Files settings_;
};

}  // namespace codonbayes
