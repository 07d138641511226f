#pragma once

#include <filesystem>
#include <vector>

#include "codonbayes/fit/fit.hpp"
#include "options/command.hpp"

namespace codonbayes {

/// Throws InputError if a model of the request has nothing to maximise.
void refuse_unfittable(const Request& request);

/// Fits the request's models, and rewrites the folder as each is finished.
std::vector<Fit> fit_command(const Request& request, const Dataset& data, const std::filesystem::path& folder,
                             bool with_page = false);

}  // namespace codonbayes
