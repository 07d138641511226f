#include "dating.hpp"

#include "codonbayes/blocks/dating.hpp"
#include "codonbayes/blocks/declarations.hpp"
#include "prior_only.hpp"

namespace codonbayes {
namespace {

/// Wraps what a model does without dating, so that it ignores no option.
template <typename Result, typename... More>
void refuse_dating_in(std::function<Result(const Analysis&, More...)>& action) {
  action = [undated = std::move(action)](const Analysis& analysis, More... more) {
    for (const char* prefix : {"calibration-", "fixed-ages"}) {
      refuse_changed(analysis.settings, dating_options(), prefix, "is for Bayesian dating",
                     "date the tree with 'codonbayes run' and --clock");
    }
    return undated(with_data(analysis), more...);
  };
}

}  // namespace

void add_dating(Model& model, const std::function<SequenceModel(const Analysis&)>& bind) {
  for (const Option& option : dating_options()) model.options.push_back(option);
  model.options.push_back(prior_only_option());
  refuse_dating_in(model.make_objective);
  refuse_dating_in(model.log_likelihood);
  refuse_dating_in(model.simulate);

  const auto dating = [bind](const Analysis& analysis) {
    return DatingAnalysis{analysis.data, bind(analysis), analysis.settings, analysis.fixed};
  };
  model.make_sampler = [dating](const Analysis& analysis, ChainKey key) {
    return make_dating_sampler(dating(analysis), key);
  };
  model.bytes_per_chain = [dating](const Analysis& analysis) { return dating_bytes_per_chain(dating(analysis)); };
  model.simulate = [dating, undated = std::move(model.simulate)](const Analysis& analysis, std::uint64_t seed) {
    if (!asks_for_dating(analysis.settings)) return undated(analysis, seed);
    DatingAnalysis bound = dating(with_data(analysis));
    Tree dated;
    std::unique_ptr<Sampler> truth = simulate_dating(bound, seed, dated);
    return Simulation{std::move(bound.data), std::move(dated), std::move(truth)};
  };
}

}  // namespace codonbayes
