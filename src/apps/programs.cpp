#include "programs.hpp"

#include "commands.hpp"
#include "fit/fit_extras.hpp"
#include "pairwise_command.hpp"
#include "prediction_commands.hpp"
#include "random_tree.hpp"

namespace codonbayes {
namespace {

constexpr double kLongestRun = 1e9;

OptionSpec output(std::string placeholder, std::string help) {
  return {.name = "output",
          .kind = Kind::kPath,
          .help = std::move(help),
          .placeholder = std::move(placeholder),
          .letter = 'o'};
}

OptionSpec force() { return {"force", Kind::kFlag, "Replace the results of a different analysis"}; }

OptionSpec reference() {
  return {.name = "reference",
          .kind = Kind::kWord,
          .help = "Give each site's position and residue in this sequence",
          .placeholder = "TAXON"};
}

OptionSpec fdr() { return {"fdr", Kind::kReal, "False-discovery rate of the list of sites [0.05]", 0, 1}; }

/// `first`, and then the options for how long to run.
std::vector<OptionSpec> with_length_options(std::vector<OptionSpec> first) {
  first.insert(
      first.end(),
      {{"target-ess", Kind::kReal, "Stop once converged with this effective sample size [400]", 1, kLongestRun},
       {"max-draws", Kind::kWhole, "Draws per chain after which to give up [50000]", 1, kLongestRun},
       {"draws", Kind::kWhole, "Keep exactly this many draws per chain instead", 1, kLongestRun},
       {"time-limit", Kind::kDuration, "Save and stop after this long, as in 23h", 0, 1e9},
       {"checkpoint-every", Kind::kDuration, "How often to save [60s]", 0, 1e9}});
  return first;
}

}  // namespace

Program main_program(std::span<const Model> models) {
  const Argument alignment{"ALIGNMENT", "Aligned coding sequences"};
  const Argument tree{"TREE", "Their tree"};
  const OptionSpec mask_stops{"mask-stops", Kind::kFlag, "Treat stop codons inside sequences as missing"};
  const OptionSpec chains{"chains", Kind::kWhole, "Independent chains [4]", 1, 1024};
  const OptionSpec warmup{"warmup", Kind::kWhole, "Iterations of warm-up per chain [found by the run]", 0, kLongestRun};
  return {
      .name = "codonbayes",
      .help = "Infers selection from a codon alignment and a tree. Make tables of a run with codonbayes-summarize.",
      .commands = {{.name = "run",
                    .help = "Sample the posterior until it has converged",
                    .arguments = {alignment, tree},
                    .options = with_length_options({output("RUN.h5", "The run file; repeating the command resumes it"),
                                                    force(), mask_stops, chains, warmup}),
                    .model_use = ModelUse::kAnalysis,
                    .perform = perform_run},
                   {.name = "resume",
                    .help = "Go on with a run, or extend it, from its file alone",
                    .arguments = {{"RUN.h5", "The run file"}},
                    .options = with_length_options({}),
                    .model_use = ModelUse::kNone,
                    .perform = perform_resume},
                   {.name = "fit",
                    .help = "Fit models by maximum likelihood, as in --model m1a,m2a, and test them",
                    .arguments = {alignment, tree},
                    .options =
                        with_fit_extras({output("DIR", "The folder to write to; repeating the command goes on with it"),
                                         force(), mask_stops, reference(), fdr()}),
                    .model_use = ModelUse::kSeveral,
                    .perform = perform_fit,
                    .only_fits = true},
                   {.name = "likelihood",
                    .help = "Print the log-likelihood at given values",
                    .arguments = {alignment, tree},
                    .options = {mask_stops},
                    .model_use = ModelUse::kAnalysis,
                    .perform = perform_likelihood},
                   {.name = "check",
                    .help = "Say what was read, or what is wrong",
                    .arguments = {alignment, tree},
                    .options = {mask_stops},
                    .model_use = ModelUse::kAnyInput,
                    .perform = perform_check},
                   {.name = "simulate",
                    .help = "Write an alignment, with the true values",
                    .arguments = {{.name = "TREE",
                                   .help = "The tree, or use --taxa; missing branch lengths are drawn from the prior",
                                   .required = false}},
                    .options = with_random_tree_options(
                        {output("DIR", "The folder to write to"),
                         force(),
                         {"sites", Kind::kWhole, "Sites per sequence [as many as --profiles has]", 1, 1e8}}),
                    .model_use = ModelUse::kAnalysis,
                    .perform = perform_simulate},
                   {.name = "pairwise",
                    .help = "Estimate dN and dS for every pair of sequences",
                    .arguments = {alignment},
                    .options = with_pairwise_options(
                        {output("FILE.tsv", "The table to write, or - for standard output"), force(), mask_stops}),
                    .model_use = ModelUse::kNone,
                    .perform = perform_pairwise},
                   {.name = "batch",
                    .help = "Run or fit many genes with one species tree, and make one table of them",
                    .arguments = {{"GENES", "A folder of alignments, or a file that lists them"},
                                  {"TREE", "The species tree"}},
                    .options = with_length_options(
                        {output("DIR", "The folder to write to; repeating the command goes on with it"),
                         {"force", Kind::kFlag, "Replace the results of the genes whose analysis has changed"},
                         {"method", Kind::kWord, "run or fit [fit for the models that it takes]"},
                         {.name = "shard",
                          .kind = Kind::kWord,
                          .help = "Do only part I of N, beside other jobs",
                          .placeholder = "I/N"},
                         mask_stops,
                         reference(),
                         fdr(),
                         chains,
                         warmup}),
                    .model_use = ModelUse::kSeveral,
                    .perform = perform_batch}},
      .models = models};
}

Program summarize_program(std::span<const Model> models) {
  Program program{
      .name = "codonbayes-summarize",
      .help = "Turns runs of codonbayes into a report, tables, a tree for FigTree and a trace for Tracer.",
      .commands = {{.name = "",
                    .help = "",
                    .arguments = {{"RUN.h5", "Runs of one analysis with different seeds, or those to --compare",
                                   /*repeats=*/true}},
                    .options = with_prediction_options(
                        {output("DIR", "The folder to write to"),
                         force(),
                         reference(),
                         fdr(),
                         {.name = "versus",
                          .kind = Kind::kPath,
                          .help = "Compare omega0 with this run's omega instead",
                          .placeholder = "RUN.h5"},
                         {"check", Kind::kFlag, "Print the verdict, and exit with 75 if not converged; needs no -o"},
                         {"json", Kind::kFlag, "The same as --check, as JSON"}}),
                    .model_use = ModelUse::kNone,
                    .perform = perform_summarize}},
      .models = models};
  for (const Command& command : main_program(models).commands) {
    program.other_options.insert(program.other_options.end(), command.options.begin(), command.options.end());
  }
  return program;
}

}  // namespace codonbayes
