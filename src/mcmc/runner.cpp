#include "codonbayes/mcmc/runner.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "codonbayes/core/distinct_names.hpp"
#include "codonbayes/diagnostics/probabilities.hpp"
#include "codonbayes/mcmc/points.hpp"
#include "codonbayes/numeric/parallel.hpp"
#include "lockstep.hpp"
#include "warmup.hpp"

namespace codonbayes {
namespace {

constexpr std::size_t kFirstStride = 2;
constexpr std::size_t kMaxStates = 256;  // Per chain.
constexpr std::size_t kMaxInterimStates = 32;
/// Over all chains. A probability that is 0 or 1 with equal chance needs 625 independent states. The worst estimate of
/// the error among thousands of such sites asks for about twice that, and thinning halves the states now and then.
constexpr std::size_t kMaxStatesForProbabilities = 2048;

std::size_t max_states_of(const Run& run) {
  const auto is_probability = [](const Variable& variable) { return variable.monitor == Monitor::kProbability; };
  if (std::ranges::none_of(run.schema.state, is_probability)) return kMaxStates;
  return std::max(kMaxStates, (kMaxStatesForProbabilities + run.chains.size() - 1) / run.chains.size());
}

std::size_t stride_for(std::size_t draws, std::size_t max_states) {
  std::size_t stride = kFirstStride;
  while (draws > stride * max_states) stride *= 2;
  return stride;
}

/// A chain keeps the states of the draws 0, stride, 2 * stride, ... A longer one keeps some of these and no others, so
/// it can be made from the shorter. On its way to `end` it computes only the states that it will keep there, and a few
/// more at first, so that a run that is stopped far short of its plan can still be summarized.
std::size_t state_stride(const Run& run, std::size_t draws, std::size_t end) {
  if (run.analysis.contains(kIterationsPerPoint)) return 1;
  return std::min(stride_for(end, max_states_of(run)), stride_for(draws, kMaxInterimStates));
}

std::size_t iterations_per_draw(const Run& run) {
  const auto given = run.analysis.find(kIterationsPerPoint);
  return given == run.analysis.end() ? 1 : std::stoul(given->second);
}

void append(std::vector<double>& values, const std::vector<double>& more) {
  values.insert(values.end(), more.begin(), more.end());
}

/// Leaves out the chains that have no rate for an element.
std::vector<Acceptance> mean_acceptance(const Samplers& samplers) {
  std::vector<std::vector<Acceptance>> chains;
  for (const auto& sampler : samplers) chains.push_back(sampler->acceptance());
  std::vector<Acceptance> means = chains.front();
  for (std::size_t proposal = 0; proposal < means.size(); ++proposal) {
    for (std::size_t element = 0; element < means[proposal].rate.size(); ++element) {
      double sum = 0;
      double count = 0;
      for (const auto& chain : chains) {
        const double rate = chain.at(proposal).rate.at(element);
        if (std::isnan(rate)) continue;
        sum += rate;
        ++count;
      }
      means[proposal].rate[element] = sum / count;
    }
  }
  return means;
}

}  // namespace

Runner::Runner(Samplers samplers, RunState state)
    : samplers_(std::move(samplers)),
      state_(std::move(state)),
      rule_(with_distinct_labels(samplers_.at(0)->schema()), samplers_.size(), state_.run.target_ess) {
  if (state_.checkpoints.empty()) {
    state_.run.schema = with_distinct_labels(samplers_.front()->schema());
    const Values no_draws(state_.run.schema.draw.size());
    state_.run.chains.assign(samplers_.size(), {.draws = no_draws, .states = {}, .state_draws = {}});
    state_.checkpoints.assign(samplers_.size(), {.sampler = {}, .warmup_draws = no_draws});
  } else {
    parallel_for(samplers_.size(),
                 [&](std::size_t chain) { samplers_[chain]->restore(state_.checkpoints.at(chain).sampler); });
  }
  warmup_check_ = state_.plan.warmup.value_or(next_warmup_check(state_.run.warmup));
  if (state_.warming_up) check_warmup();
  if (!state_.warming_up && !state_.run.finished) check_draws();
  ended_ = ended_ || state_.run.finished;
}

void Runner::advance(const std::function<bool(const Progress&)>& go_on) {
  Run& run = state_.run;
  const auto report = [&](std::size_t steps) { return go_on(progress(steps)); };
  if (state_.warming_up) {
    const auto step = [&](std::size_t chain, std::size_t index) { warm_up(chain, run.warmup + index); };
    run.warmup += advance_in_lockstep(samplers_.size(), warmup_check_ - run.warmup, step, report);
    check_warmup();
    return;
  }

  const std::size_t end = draws_at_next_stop();
  const auto step = [&](std::size_t chain, std::size_t index) { sample(chain, run.draws + index, end); };
  run.draws += advance_in_lockstep(samplers_.size(), end - run.draws, step, report);
  const std::size_t stride = state_stride(run, run.draws, end);
  for (auto& chain : run.chains) chain.keep_states([&](std::size_t draw) { return draw % stride == 0; });
  check_draws();
}

RunState& Runner::snapshot() {
  parallel_for(samplers_.size(),
               [&](std::size_t chain) { state_.checkpoints[chain].sampler = samplers_[chain]->checkpoint(); });
  if (state_.run.draws > 0) state_.run.acceptance = mean_acceptance(samplers_);
  return state_;
}

void Runner::warm_up(std::size_t chain, std::size_t iteration) {
  samplers_[chain]->advance({.iteration = iteration, .adapting = true});
  if (state_.plan.warmup) return;
  const Values values = samplers_[chain]->draw();
  Values& kept = state_.checkpoints[chain].warmup_draws;
  for (std::size_t variable = 0; variable < kept.size(); ++variable) {
    if (is_leading(state_.run.schema.draw[variable])) append(kept[variable], values.at(variable));
  }
}

void Runner::sample(std::size_t chain, std::size_t draw, std::size_t end) {
  Sampler& sampler = *samplers_[chain];
  ChainOutput& output = state_.run.chains[chain];
  const std::size_t iterations = iterations_per_draw(state_.run);
  for (std::size_t iteration = draw * iterations; iteration < (draw + 1) * iterations; ++iteration)
    sampler.advance({.iteration = state_.run.warmup + iteration, .adapting = false});
  const Values values = sampler.draw();
  for (std::size_t variable = 0; variable < output.draws.size(); ++variable) {
    append(output.draws[variable], values.at(variable));
  }
  if (draw % state_stride(state_.run, draw + 1, end) == 0) {
    output.states.push_back(sampler.state());
    output.state_draws.push_back(draw);
  }
}

void Runner::check_warmup() {
  if (state_.run.warmup < warmup_check_) return;
  if (!state_.plan.warmup && warmup_check_ < kMaxWarmup) {
    const WarmupCheck check = check_warmup_draws(state_);
    warmup_worst_ = check.worst;
    warmup_check_ = next_warmup_check(warmup_check_);
    if (!check.settled) return;
  }
  state_.warming_up = false;
  for (auto& chain : state_.checkpoints) chain.warmup_draws.clear();
}

void Runner::check_draws() {
  Run& run = state_.run;
  if (state_.plan.draws) {
    ended_ = run.finished = run.draws >= *state_.plan.draws;
    return;
  }
  while (rule_.next_check() < run.draws) rule_.check(run);  // Catches up with a resumed run.
  if (run.draws >= state_.plan.max_draws) {
    run.finished = all_pass(rule_.review(run)) && probability_errors(run.schema, run.chains).passes();
    ended_ = true;
  } else if (run.draws == rule_.next_check()) {
    ended_ = run.finished = rule_.check(run);
  }
}

std::size_t Runner::draws_at_next_stop() const {
  return state_.plan.draws.value_or(std::min(rule_.next_check(), state_.plan.max_draws));
}

Progress Runner::progress(std::size_t steps) const {
  const RunPlan& plan = state_.plan;
  const bool warming_up = state_.warming_up;
  const double wanted = plan.draws ? 0 : std::min(rule_.expected_draws(), static_cast<double>(plan.max_draws));
  const std::size_t draws = std::max(draws_at_next_stop(), static_cast<std::size_t>(wanted));
  return {.warming_up = warming_up,
          .iterations = state_.iterations() + steps,
          .draws = warming_up ? 0 : state_.run.draws + steps,
          .expected_iterations = (warming_up ? warmup_check_ : state_.run.warmup) + draws,
          .may_take_longer = (warming_up && !plan.warmup) || (!plan.draws && wanted == 0),
          .worst = rule_.expected_draws() > 0 ? rule_.worst() : warmup_worst_};
}

}  // namespace codonbayes
