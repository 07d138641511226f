#pragma once

#include <memory>
#include <span>
#include <vector>

#include "codonbayes/summary/predictions.hpp"
#include "options/command.hpp"

namespace codonbayes {

/// Those of the summarizer for predictions, checks and `--compare`, after `first`.
[[nodiscard]] std::vector<OptionSpec> with_prediction_options(std::vector<OptionSpec> first);

/// Null for a model that has none, and for a run of the prior. Throws InputError for an unknown model or option.
[[nodiscard]] std::unique_ptr<Predictor> predictor_of(const Posterior& posterior);

/// Throws InputError for options that do not go together.
void refuse_unused_predictions(const Choices& choices);

/// Adds what the request asks for, and what is cheap. Where a run allows no predictions, that is an InputError if any
/// was asked for; otherwise the summary goes without them.
void predict(Request& request, const Posterior& posterior, const Reference& reference, Summary& summary);

/// The results of `--compare`, with their page.
[[nodiscard]] Summary compare_posteriors(const Request& request, std::span<const Posterior> posteriors);

}  // namespace codonbayes
