#include "codonbayes/summary/predictions.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "codonbayes/numeric/parallel.hpp"
#include "predicted_tables.hpp"

namespace codonbayes {
namespace {

/// Results stay in memory until all can be written together.
void refuse_too_many_replicates(const Alignment& alignment, std::size_t count) {
  constexpr std::size_t kMostGigabytes = 2;
  std::size_t bytes = 3 * alignment.symbols.size();
  for (const std::string& taxon : alignment.taxa) bytes += taxon.size() + 3;
  const std::size_t most = std::max<std::size_t>(1, kMostGigabytes * 1'000'000'000 / bytes);
  if (count <= most) return;
  throw InputError({"--replicates"},
                   fmt::format("{} alignments of this size would pass the limit of {} GB", count, kMostGigabytes),
                   fmt::format("ask for at most {}", most));
}

/// More replicates than states use some states again, with other random numbers.
Files replicate_files(const Posterior& posterior, const Dataset& data, const Predictor& predictor, std::size_t count) {
  const std::vector<StoredState> states = chosen_states(posterior, count);
  std::vector<std::string> texts(count);
  parallel_for(count, [&](std::size_t number) {
    StoredState state = states[number % states.size()];
    state.key.chain += posterior.chains.size() * (number / states.size());
    texts[number] = to_fasta(replicate_alignment(predictor, state, data.alignment), data.code);
    texts[number].shrink_to_fit();
  });
  Files files;
  std::string& list = files["replicates/states.tsv"] = "file\tchain\tdraw\n";
  for (std::size_t number = 0; number < count; ++number) {
    const std::string name = fmt::format("{:0{}}.fasta", number + 1, std::to_string(count).size());
    const StoredState& state = states[number % states.size()];
    list += fmt::format("{}\t{}\t{}\n", name, state.key.chain + 1, state.draw() + 1);
    files["replicates/" + name] = std::move(texts[number]);
  }
  return files;
}

}  // namespace

std::vector<StoredState> chosen_states(const Posterior& posterior, std::size_t count) {
  const std::size_t chains = posterior.chains.size();
  std::size_t of_each = (count + chains - 1) / chains;
  for (const ChainOutput& chain : posterior.chains) of_each = std::min(of_each, chain.states.size());
  if (of_each == 0) {
    throw InputError({posterior.name}, "the run has kept no full state yet", "go on with 'codonbayes resume'");
  }
  std::vector<StoredState> states;
  for (std::size_t chain = 0; chain < chains; ++chain) {
    const ChainOutput& output = posterior.chains[chain];
    for (std::size_t one = 1; one <= of_each; ++one) {
      states.push_back(
          {&posterior.schema, &output, one * output.states.size() / of_each - 1, {posterior.seeds.front(), chain}});
    }
  }
  return states;
}

Alignment replicate_alignment(const Predictor& predictor, const StoredState& state, const Alignment& observed) {
  Alignment alignment{observed.taxa, observed.sites, predictor.replicate(state), {}, observed.unknown};
  for (std::size_t cell = 0; cell < alignment.symbols.size(); ++cell) {
    if (observed.symbols[cell] < kMissing) continue;
    alignment.symbols[cell] = kMissing;
    if (observed.symbols[cell] > kMissing) alignment.unknown.emplace_back(cell / observed.sites, cell % observed.sites);
  }
  std::ranges::sort(alignment.unknown);
  return alignment;
}

void add_predictions(const Posterior& posterior, const Dataset& data, const Predictor& predictor,
                     const PredictionOptions& options, Summary& summary) {
  refuse_too_many_replicates(data.alignment, options.replicates);
  const std::vector<StoredState> states = chosen_states(posterior, options.states);
  const Predicting from{data, predictor, states, options};
  Files files = fitness_tables(from);
  files.merge(reconstruction_tables(from));
  if (options.replicates > 0) files.merge(replicate_files(posterior, data, predictor, options.replicates));
  files.merge(check_tables(from, summary.findings));
  summary.results.files.merge(files);
  summary.results.facts.emplace_back("predicted_states", std::to_string(states.size()));
}

}  // namespace codonbayes
