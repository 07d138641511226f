#pragma once

#include "codonbayes/models/model.hpp"

namespace codonbayes {

[[nodiscard]] Option prior_only_option();
[[nodiscard]] bool is_prior_only(const Analysis& analysis);

/// Under `--prior-only` the alignment is all gaps, with no more sites than the other inputs call for.
[[nodiscard]] Analysis as_sampled(Analysis analysis);

/// For the commands other than `run`. Throws InputError under `--prior-only`.
const Analysis& with_data(const Analysis& analysis);

}  // namespace codonbayes
