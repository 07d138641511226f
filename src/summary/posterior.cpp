#include "codonbayes/summary/posterior.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>

#include "codonbayes/core/distinct_names.hpp"
#include "codonbayes/diagnostics/criteria.hpp"

namespace codonbayes {
namespace {

std::set<std::string> differing_parts(const AnalysisTexts& first, const AnalysisTexts& second) {
  AnalysisTexts differing;
  std::ranges::set_symmetric_difference(first, second, std::inserter(differing, differing.end()));
  std::set<std::string> names;
  for (const auto& part : differing) names.insert(part.first);
  return names;
}

void check_poolable(const NamedRun& earlier, const NamedRun& later) {
  if (earlier.run.analysis != later.run.analysis) {
    throw InputError({later.name},
                     fmt::format("it is not the same analysis as {}; they differ in: {}", earlier.name,
                                 fmt::join(differing_parts(earlier.run.analysis, later.run.analysis), ", ")),
                     "summarize each run by itself");
  }
  if (!same_variables(earlier.run.schema, later.run.schema)) {
    throw InputError({later.name},
                     fmt::format("version {} stored other quantities in it than version {} did in {}",
                                 later.run.version, earlier.run.version, earlier.name),
                     "summarize each run by itself");
  }
  if (earlier.run.seed == later.run.seed) {
    throw InputError(
        {later.name},
        fmt::format("it has the same seed ({}) as {}, so its draws are not new", later.run.seed, earlier.name),
        "leave one out, or repeat it with another --seed");
  }
}

}  // namespace

std::vector<const Values*> Posterior::states() const {
  std::vector<const Values*> all;
  for (const ChainOutput& chain : chains) {
    for (const Values& state : chain.states) all.push_back(&state);
  }
  return all;
}

Posterior pool(std::vector<NamedRun> runs, Notices& notices) {
  for (auto later = runs.begin(); later != runs.end(); ++later) {
    if (later->run.draws == 0 || later->run.chains.empty()) {
      throw InputError({later->name}, "the run is still in warm-up, so it has no draws",
                       "wait for it or, if it has stopped, go on with 'codonbayes resume'");
    }
    for (auto earlier = runs.begin(); earlier != later; ++earlier) check_poolable(*earlier, *later);
  }

  Posterior posterior;
  posterior.name = runs.at(0).name;
  posterior.analysis = std::move(runs.front().run.analysis);
  posterior.schema = with_distinct_labels(std::move(runs.front().run.schema));
  for (auto& [name, run] : runs) {
    if (!run.finished) notices.push_back(fmt::format("{} has not finished; its draws so far are used.", name));
    posterior.seeds.push_back(run.seed);
    posterior.versions.push_back(run.version);
    posterior.warmups.push_back(run.warmup);
    posterior.target_ess = std::max(posterior.target_ess, run.target_ess);
    posterior.draws.insert(posterior.draws.end(), run.chains.size(), run.draws);
    std::ranges::move(run.chains, std::back_inserter(posterior.chains));
  }
  if (posterior.target_ess == 0) posterior.target_ess = kDefaultTargetEss;

  if (const auto [fewest, most] = std::ranges::minmax(posterior.draws); fewest < most) {
    notices.push_back(fmt::format(
        "The runs differ in length. Estimates use all draws; diagnostics use the last {} of each chain.", fewest));
  }
  return posterior;
}

}  // namespace codonbayes
