#pragma once

#include <cstdint>
#include <random>

#include "codonbayes/summary/posterior.hpp"

namespace codonbayes {

/// Three taxa, three sites and two "amino acids". Draw d of every chain has branch lengths 1, 2, 3 and 4 times d + 1.
/// Each chain keeps two states, with different numbers of components.
inline NamedRun toy_run(std::uint64_t seed, std::size_t draws = 101) {
  Run run;
  run.analysis = {{"model", "toy"}, {"alignment", ">a\nAAA\n"}};
  run.seed = seed;
  run.draws = draws;
  run.finished = true;
  run.schema.tree = "((a,'=b_c')n1,d)root;";
  run.schema.dimensions = {
      {"branch", {"d", "a", "=b_c", "n1"}}, {"site", {"1", "2", "3"}}, {"amino_acid", {"A", "C"}}, {"component", {}}};
  run.schema.draw = {{.name = "noise", .description = "", .monitor = Monitor::kHeadline},
                     {.name = "fixed", .description = "", .monitor = Monitor::kHeadline},
                     {.name = "branch_length", .description = "", .dimensions = {"branch"}}};
  run.schema.state = {{.name = "lnL", .description = ""},
                      {.name = "allocation", .description = "", .dimensions = {"site"}},
                      {.name = "profiles",
                       .description = "",
                       .dimensions = {"component", "amino_acid"},
                       .indexed_by = "allocation",
                       .table = "profiles"},
                      {.name = "component_omega0",
                       .description = "",
                       .dimensions = {"component"},
                       .indexed_by = "allocation",
                       .table = "sites",
                       .column = "omega0"}};

  std::mt19937_64 random(seed);
  run.chains.resize(2);
  for (ChainOutput& chain : run.chains) {
    chain.draws.resize(3);
    for (std::size_t draw = 0; draw < draws; ++draw) {
      chain.draws[0].push_back(std::generate_canonical<double, 53>(random));
      chain.draws[1].push_back(0.1);
      for (const double factor : {1, 2, 3, 4}) chain.draws[2].push_back(factor * static_cast<double>(draw + 1));
    }
    chain.states = {{{-10}, {0, 0, 0}, {0.5, 0.5}, {0.2}}, {{-20}, {1, 0, 1}, {0.1, 0.9, 0.7, 0.3}, {0.4, 0.8}}};
    chain.state_draws = {0, draws - 1};
  }
  return {"run" + std::to_string(seed) + ".h5", run};
}

}  // namespace codonbayes
