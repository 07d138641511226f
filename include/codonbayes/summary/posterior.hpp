#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "codonbayes/core/error.hpp"
#include "codonbayes/core/run.hpp"

namespace codonbayes {

struct NamedRun {
  std::string name;  ///< For messages.
  Run run;
};

/// The chains of one or more runs of one analysis.
struct Posterior {
  std::string name;  ///< For messages: that of the first run.
  AnalysisTexts analysis;
  Schema schema;
  std::vector<std::uint64_t> seeds;  ///< Of each run, as are the next two.
  std::vector<std::string> versions;
  std::vector<std::size_t> warmups;
  std::vector<ChainOutput> chains;
  std::vector<std::size_t> draws;  ///< Of each chain: at least one. Those of different runs can differ.
  double target_ess = 0;           ///< The highest that a run was given.

  /// Those of all chains in turn.
  [[nodiscard]] std::vector<const Values*> states() const;
};

/// Throws InputError if a run has no draws yet, if the runs' analyses differ, or if two share a seed.
[[nodiscard]] Posterior pool(std::vector<NamedRun> runs, Notices& notices);

}  // namespace codonbayes
