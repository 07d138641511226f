#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "codonbayes/core/run.hpp"
#include "codonbayes/models/model.hpp"

namespace codonbayes {

/// The texts of the dataset, with `model`, `settings` and `fixed_values`.
[[nodiscard]] AnalysisTexts analysis_texts(const Model& model, const Analysis& analysis);

/// The same for one analysis, whichever version stored it, so this is the form to compare or to fingerprint. The texts
/// of an unknown model stay as they are.
[[nodiscard]] AnalysisTexts normal_form(AnalysisTexts texts);

/// Of its normal form without the priors, which play no part in a fit.
[[nodiscard]] std::string fingerprint_of_fit(const Model& model, const Analysis& analysis);

// These throw InputError, naming `run_file`, for a model or an option that this version does not know.
[[nodiscard]] const Model& stored_model(const AnalysisTexts& texts, const std::filesystem::path& run_file);
/// An option that is missing from the texts takes its default.
[[nodiscard]] Analysis stored_analysis(const Model& model, const AnalysisTexts& texts,
                                       const std::filesystem::path& run_file);

/// The names of the inputs and options in which an analysis differs from a stored one.
[[nodiscard]] std::vector<std::string> differences(const Model& model, const AnalysisTexts& asked,
                                                   const AnalysisTexts& stored);

}  // namespace codonbayes
