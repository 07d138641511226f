#pragma once

#include "command.hpp"

namespace codonbayes {

// Each returns the exit status. The arguments and options that it reads are declared in programs.cpp.
int perform_run(Request& request);
int perform_resume(Request& request);
int perform_fit(Request& request);
int perform_likelihood(Request& request);
int perform_check(Request& request);
int perform_simulate(Request& request);
int perform_summarize(Request& request);

}  // namespace codonbayes
