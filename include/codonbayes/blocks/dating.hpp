#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "codonbayes/core/sampler.hpp"
#include "codonbayes/data/dataset.hpp"
#include "codonbayes/parameters/sequence_model.hpp"

// Bayesian dating of partitions of nucleotides or amino acids. Each function throws InputError for an unrooted tree,
// and for settings or fixed values that make no sense.

namespace codonbayes {

struct DatingAnalysis {
  Dataset data;
  SequenceModel model;
  Settings settings;
  Arrays fixed;
};

/// The calibrations' shapes, and all priors.
[[nodiscard]] std::vector<Option> dating_options();

/// Whether `--clock` names one that dates a tree.
[[nodiscard]] bool asks_for_dating(const Settings& settings);

[[nodiscard]] std::unique_ptr<Sampler> make_dating_sampler(DatingAnalysis analysis, ChainKey key);

/// Fills in the alignment, and gives `dated` the durations as lengths. The sampler's draw has the true values.
[[nodiscard]] std::unique_ptr<Sampler> simulate_dating(DatingAnalysis& analysis, std::uint64_t seed, Tree& dated);

[[nodiscard]] std::size_t dating_bytes_per_chain(const DatingAnalysis& analysis);

}  // namespace codonbayes
