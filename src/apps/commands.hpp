#pragma once

#include "codonbayes/summary/summary.hpp"
#include "options/command.hpp"

namespace codonbayes {

// Each returns the exit status. The arguments and options that it reads are declared in programs.cpp.
int perform_run(Request& request);
int perform_resume(Request& request);
int perform_fit(Request& request);
int perform_batch(Request& request);
int perform_likelihood(Request& request);
int perform_check(Request& request);
int perform_simulate(Request& request);
int perform_summarize(Request& request);

/// The tables of `perform_summarize`. The results go to the folder, and the rest is returned.
[[nodiscard]] Summary summarize_runs(Request& request, bool with_page = false);

}  // namespace codonbayes
