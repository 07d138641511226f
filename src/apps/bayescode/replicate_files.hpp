#pragma once

#include <filesystem>

#include "chain.hpp"

namespace codonbayes::bayescode {

/// Simulates an alignment from each point, with the data's gaps, as `ppred_NAME_I.ali` in the chain's folder.
void write_replicates(const Chain& chain, const Points& points, const std::filesystem::path& name);

}  // namespace codonbayes::bayescode
