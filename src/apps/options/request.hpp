#pragma once

#include "codonbayes/data/reference.hpp"
#include "codonbayes/input/load.hpp"
#include "command.hpp"
#include "run/run_command.hpp"

namespace codonbayes {

/// The tables, how to read them and how to change the tree; the alignment and the tree are left to the command.
[[nodiscard]] InputFiles input_files(const Request& request);

/// The data with the model's settings and the fixed values.
[[nodiscard]] Analysis analysis_of(const Request& request, Dataset data);

/// All but the run file.
[[nodiscard]] RunOptions run_options(const Request& request);

[[nodiscard]] int threads_of(const Request& request);

/// Throws InputError if the request names another genetic code than that of the stored analysis.
void check_genetic_code(const Request& request, const AnalysisTexts& stored);

/// Whether the model, or its local clock, tells classes of branches apart.
[[nodiscard]] bool reads_marks(const Request& request);

/// Adds notices of the partitions and calibrations that are not used as the user may think.
void tell_of_tables(Request& request, const Dataset& data, bool fits);

/// Adds notices of the marked branches: a mark on the wrong one is easy to miss, and would answer another question.
void tell_of_marks(Request& request, const Tree& tree);

void refuse_without_sampler(const Model& model);

/// Prints the notices so far to stderr, unless the request is for quiet.
void print_notices(Request& request);

/// The sequence that `--reference` names; empty without that option.
[[nodiscard]] Reference chosen_reference(const Request& request, const Dataset& data);

}  // namespace codonbayes
