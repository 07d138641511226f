#pragma once

#include <hdf5.h>

#include <cstddef>
#include <vector>

#include "codonbayes/core/run.hpp"

// The groups of a file that hold a schema's variables, in ArviZ's layout.

namespace codonbayes {

void write_constants(hid_t file, const Schema& schema);
[[nodiscard]] Values read_constants(hid_t file, const Schema& schema);

/// Writes the draws from `first` on, of which there must be some, and their states.
void write_draws(hid_t file, const Run& run, std::size_t first);
/// Appends the draws and states of a file that should hold `count` draws.
void read_draws(hid_t file, const Schema& schema, std::size_t count, std::vector<ChainOutput>& chains);

void append_draws(ChainOutput& chain, ChainOutput more);

}  // namespace codonbayes
