#pragma once

#include "codonbayes/summary/folder.hpp"

namespace codonbayes {

/// Records that the results in `name`, directly below `folder`, belong to the analysis of `unfinished`. Whatever
/// replaces that analysis in `folder` then removes their files too. Unless this is on record already, `unfinished` is
/// written as by `write_results`.
void record_inner_results(const std::filesystem::path& folder, const std::string& name, const Results& unfinished,
                          bool force);

}  // namespace codonbayes
