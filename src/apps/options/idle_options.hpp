#pragma once

#include "command.hpp"

namespace codonbayes {

/// Throws InputError for options of Bayesian dating that would have no effect on these data and this model. Those of a
/// settings file, which serves many analyses, only get a notice.
void refuse_idle_dating_options(Request& request, const Dataset& data);

}  // namespace codonbayes
