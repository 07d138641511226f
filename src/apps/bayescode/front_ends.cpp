#include "front_ends.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "flags.hpp"
#include "reading.hpp"
#include "sampling.hpp"

namespace codonbayes::bayescode {
namespace {

using Flags = std::vector<OptionSpec>;

constexpr double kMostPoints = 1e9;

OptionSpec switch_flag(char letter, std::string name, std::string help) {
  return {.name = std::move(name), .kind = Kind::kFlag, .help = std::move(help), .letter = letter};
}

OptionSpec file_flag(char letter, std::string name, std::string help) {
  return {std::move(name), Kind::kPath, std::move(help), 0, 0, "FILE", letter};
}

OptionSpec count_flag(char letter, std::string name, std::string help, double least, double most = kMostPoints) {
  return {std::move(name), Kind::kWhole, std::move(help), least, most, "N", letter};
}

Flags joined(std::initializer_list<Flags> lists) {
  Flags all;
  for (const Flags& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

std::vector<Usage> sampler_usages() {
  const Flags common{
      file_flag('a', "alignment", "Aligned coding sequences. Without this and --tree, the chain NAME goes on"),
      file_flag('t', "tree", "Their tree"), count_flag('e', "every", "Iterations for each point [1]", 1, 1e6),
      count_flag('u', "until", "Points in the finished chain; -1 goes on until NAME.run holds 0 [-1]", -1),
      switch_flag('f', "force", "Start afresh, replacing a chain of this name")};
  const Flags ours{{"seed", Kind::kSeed, "Seed for random numbers [drawn and recorded]", 0, 0, "N"},
                   count_flag(0, "threads", "Threads to use [1]", 1, 4096)};
  const OptionSpec components = count_flag(0, "ncat", "Most profiles that the sites can have between them [30]", -1);
  const Flags dated{
      file_flag(0, "traitsfile", "A table of the logarithms of the taxa's traits"),
      file_flag(0, "fossils", "A table of hard bounds on ages: NodeName, Age, LowerBound, UpperBound"),
      count_flag(0, "df", "Degrees of freedom of the covariance's prior, beyond its dimensions [0]", 0, 1e6),
      switch_flag(0, "uniq_kappa", "Give that prior one scale for all dimensions"),
      {"outgroup", Kind::kTaxa, "Root the tree on the branch that leads to these taxa", 0, 0, "TAXON[,TAXON]"}};
  const std::string without_polymorphism = "leave it out; only the differences between species are analysed";
  return {
      {"mutselomega", "Samples site profiles, omega or both, as BayesCode's program of this name does.",
       joined({common,
               {components,
                file_flag(0, "profiles", "Fixed profiles: one for each site, or fewer for the sites to choose among"),
                switch_flag(0, "flatfitness", "Make all amino acids equally fit"),
                switch_flag(0, "freeomega", "Estimate omega, which is otherwise 1"),
                count_flag(0, "omegancat", "Classes of omega across sites [1]", 1, 100),
                {"omegashift", Kind::kReal, "A constant added to every omega [0]", 0, 10, "X"},
                file_flag(0, "omegaarray", "Fixed omegas of the classes, one on each line")},
               ours})},
      {"nodemutsel",
       "Samples Ne, mutation rate and traits along a dated tree, as BayesCode's program of this name does.",
       joined({common,
               {components, file_flag(0, "profiles", "Fixed profiles, one for each site")},
               dated,
               {switch_flag(0, "clamp_pop_sizes", "Hold Ne at 1"),
                switch_flag(0, "clamp_nuc_matrix", "Hold all twelve mutation rates equal"),
                switch_flag(0, "clamp_corr_matrix", "Hold the covariance at the identity")},
               ours}),
       {{switch_flag('p', "polymorphism_aware", ""), without_polymorphism},
        {count_flag(0, "precision", "", 0), without_polymorphism},
        {switch_flag('d', "arithmetic", ""),
         "leave it out; a branch has the mean along the line between its ends' logs"},
        {switch_flag(0, "move_root_pop_size", ""), "leave it out; the root is at the equilibrium of its own Ne"}}},
      {"nodeomega",
       "Samples omega, mutation rate and traits along a dated tree, as BayesCode's program of this name does.",
       joined({common, dated, ours})}};
}

std::vector<Usage> reader_usages() {
  const Flags common{count_flag('b', "burnin", "Points to leave out at the start [0]", 0),
                     count_flag('u', "until", "The last point to read; -1 is the chain's last [-1]", -1),
                     count_flag('e', "every", "Read one point in this many [1]", 1),
                     file_flag('o', "output", "Write here instead; for --newick, the start of the files' names"),
                     switch_flag(0, "trace", "Write the trace of these points to NAME.trace.tsv"),
                     switch_flag('p', "ppred", "Simulate an alignment from each point, as ppred_NAME_I.ali")};
  const OptionSpec profiles = switch_flag('s', "ss", "Write each site's mean profile to NAME.siteprofiles");
  const Flags dated{switch_flag('t', "newick", "Write a dated tree for each quantity X to NAME.X.nhx"),
                    switch_flag('c', "cov", "Write the covariances and correlations to NAME.cov")};
  const auto help = [](const char* sampler) {
    return fmt::format("Reads a chain of {}. Unless a file is asked for, it prints the means of the trace.", sampler);
  };
  return {{"readmutselomega", help("mutselomega"),
           joined({common,
                   {profiles,
                    switch_flag(0, "omega_0", "Write the dN/dS that the profiles predict to NAME.ciP.tsv"),
                    switch_flag(0, "omega", "Write omega, or omega* if fitness is not flat, to NAME.ciP.tsv"),
                    {"confidence_interval", Kind::kWord, "Probability beyond each end of their intervals [0.025]", 0, 0,
                     "P", 'c'},
                    {"chain_omega", Kind::kPath, "Compare omega0 with this chain's omega in NAME.omegaA.tsv", 0, 0,
                     "OTHER"},
                    {"omega_threshold", Kind::kWord,
                     "Write the probabilities of an omega above X to NAME.omegappgtX.tsv", 0, 0, "X"},
                    switch_flag('n', "nuc", "Write the mean mutation rates to NAME.nucmatrix.tsv")}})},
          {"readnodemutsel", help("nodemutsel"), joined({common, {profiles}, dated})},
          {"readnodeomega", help("nodeomega"), joined({common, dated})}};
}

/// The engine's messages name the options of `codonbayes`.
InputError in_bayescode_terms(std::vector<Fault> faults) {
  const std::vector<std::pair<std::string, std::string>> terms{{"--traits", "--traitsfile"},
                                                               {"--calibrations", "--fossils"},
                                                               {"'codonbayes run --force'", "--force"},
                                                               {"write to another file", "choose another name"}};
  for (Fault& fault : faults) {
    for (const auto& [ours, theirs] : terms) {
      if (fault.where.source == ours) fault.where.source = theirs;
      const std::size_t place = fault.remedy.find(ours);
      if (place != std::string::npos && fault.remedy.find(theirs) != place)
        fault.remedy.replace(place, ours.size(), theirs);
    }
  }
  return InputError(std::move(faults));
}

}  // namespace

int run_front_end(const std::vector<std::string>& words) {
  const std::string name = std::filesystem::path(words.at(0)).filename();
  std::vector<std::string> names;
  for (const auto& [usages, perform] : {std::pair{sampler_usages(), &sample_chain}, {reader_usages(), &read_chain}}) {
    for (const Usage& usage : usages) {
      names.push_back(usage.program);
      if (usage.program != name) continue;
      try {
        const std::optional<Call> call = parse_call(usage, words);
        return call ? perform(*call) : 0;
      } catch (const InputError& error) {
        throw in_bayescode_terms(error.faults());
      }
    }
  }
  throw InputError({name}, "this program acts by the name that it is called by",
                   fmt::format("call it, or a link to it or a copy, as one of {}", fmt::join(names, ", ")));
}

}  // namespace codonbayes::bayescode
