#include "codonbayes/blocks/augmented_data.hpp"

#include <algorithm>
#include <numeric>
#include <string>

namespace codonbayes {
namespace {

/// For each site its root, its number of events, and four numbers for each event.
std::vector<double> flatten(std::span<const History> histories) {
  std::vector<double> values;
  for (const History& history : histories) {
    values.push_back(history.root);
    values.push_back(static_cast<double>(history.events.size()));
    for (const Event& event : history.events) {
      values.insert(values.end(), {1.0 * event.branch, event.position, 1.0 * event.from, 1.0 * event.to});
    }
  }
  return values;
}

std::vector<History> unflatten(const std::vector<double>& values) {
  std::vector<History> histories;
  for (std::size_t next = 0; next < values.size();) {
    History& history = histories.emplace_back();
    history.root = static_cast<std::uint8_t>(values.at(next++));
    history.events.resize(static_cast<std::size_t>(values.at(next++)));
    for (Event& event : history.events) {
      event.branch = static_cast<int>(values.at(next++));
      event.position = static_cast<float>(values.at(next++));
      event.from = static_cast<std::uint8_t>(values.at(next++));
      event.to = static_cast<std::uint8_t>(values.at(next++));
    }
  }
  return histories;
}

}  // namespace

AugmentedData::AugmentedData(Declarations& declared, const Tree& tree, const Dataset& data,
                             std::function<SiteProcesses()> processes)
    : processes_(std::move(processes)),
      trees_(tree, data.alignment, data.code),
      histories_(trees_),
      accepted_(data.alignment.sites) {
  std::vector<std::string> sites;
  for (int site = 1; site <= trees_.sites(); ++site) sites.push_back(std::to_string(site));
  declared.dimension("site", std::move(sites));

  declared.derived_scalar(
      {"lnL_capped", "log-likelihood with the exit rates of unfit codons capped", "", {}, Monitor::kSupporting},
      [this] { return capped_log_likelihood_; });
  declared.thinned({"lnL", "log-likelihood"}, [this] { return std::vector{sum_over_sites(Precision::kQuick)}; });
  declared.acceptance([this] {
    Acceptance acceptance{"histories", "site", accepted_};
    for (double& rate : acceptance.rate) rate /= std::max(1.0, proposed_);
    return acceptance;
  });

  declared.hidden(
      "histories", [this] { return flatten(histories_.all()); },
      [this](const std::vector<double>& saved) { histories_.assign(unflatten(saved)); });
  declared.hidden("lnL_capped", {&capped_log_likelihood_, 1});
  declared.hidden("histories_proposed", {&proposed_, 1});
  declared.hidden("histories_accepted", accepted_);
}

double AugmentedData::sum_over_sites(Precision precision) const {
  const std::vector<double> sites = site_log_likelihoods(trees_, processes_(), precision);
  return std::accumulate(sites.begin(), sites.end(), 0.0);
}

void AugmentedData::iterate(bool adapting, Randomness& random, const std::function<void()>& update_parameters,
                            bool update_is_dear) {
  // The number is odd, since overrelaxing twice brings a well-determined length back to where it was.
  constexpr int kRounds = 3;
  for (int round = 0; round < kRounds; ++round) {
    if (round > 0) update_is_dear ? redraw(adapting, random) : stir(random);
    update_parameters();
  }
  redraw(adapting, random);
}

void AugmentedData::redraw(bool adapting, Randomness& random) {
  const auto [log_likelihood, accepted] = histories_.redraw(processes_(), random.family());
  capped_log_likelihood_ = log_likelihood;
  if (adapting) return;
  ++proposed_;
  for (std::size_t site = 0; site < accepted.size(); ++site) accepted_[site] += accepted[site];
}

// Where the branches have tables of their own, making those costs so much that a local change saves little.
void AugmentedData::stir(Randomness& random) {
  constexpr int kManyTables = 8;
  const SiteProcesses processes = processes_();
  if (*std::ranges::max_element(processes.branch_class) < kManyTables)
    return histories_.stir(processes, random.family());
  histories_.redraw(processes, random.family());
}

void AugmentedData::adopt(std::vector<History> histories, Randomness& random) {
  histories_.assign(histories);
  redraw(/*adapting=*/true, random);
  histories_.assign(std::move(histories));
}

}  // namespace codonbayes
