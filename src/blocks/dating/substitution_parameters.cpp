#include "substitution_parameters.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "clock_moves.hpp"
#include "codonbayes/core/error.hpp"
#include "codonbayes/data/alphabet.hpp"
#include "codonbayes/numeric/moves.hpp"
#include "codonbayes/numeric/parallel.hpp"
#include "codonbayes/parameters/layout_options.hpp"

namespace codonbayes {

std::vector<Option> SubstitutionParameters::options() {
  return {{"prior-kappa-mean", 10.0, "mean of the gamma prior on each kappa", 1e-3, 1e3},
          {"prior-kappa-shape", 1.0, "shape of that prior", 0.5, 1e6},
          {"prior-alpha-mean", 1.0, "mean of the gamma prior on each shape of the rates across sites", 1e-3, 1e3},
          {"prior-alpha-shape", 1.0, "shape of that prior", 0.5, 1e6}};
}

SubstitutionParameters::SubstitutionParameters(Declarations& declared, const DatingAnalysis& analysis,
                                               const OpenRows& open, std::span<const Alignment> parts,
                                               int first_coordinate)
    : partitions_(static_cast<int>(parts.size())),
      states_(state_count(analysis.model.rates.alphabet)),
      is_strand_symmetric_(analysis.model.rates.strand_symmetric),
      ceilings_(first_coordinate, INFINITY),
      kappa_prior_(GammaDirichlet::from(analysis.settings, "kappa")),
      alpha_prior_(GammaDirichlet::from(analysis.settings, "alpha")) {
  const SequenceModel& model = analysis.model;
  const Separation separate(analysis.settings, "all");
  if (partitions_ > 1 && (!separate.rates || separate.lengths)) {
    throw InputError({"--separate"}, "the partitions of a dated tree share its ages, and each has its own rate",
                     "list rates and not lengths, or leave out --partitions");
  }
  for (const Alignment& part : parts) {
    if (separate.frequencies || models_.empty()) {
      models_.emplace_back(model, separate.frequencies ? part : analysis.data.alignment, Arrays());
    } else {
      models_.push_back(models_.front());
    }
  }
  const auto rows = [&](bool is_separate) { return is_separate ? partitions_ : 1; };
  for (const auto& [name, typical] : model.rates.parameters) {
    const bool is_kappa = name.starts_with("kappa");
    declare(declared, open, {name, is_kappa ? "transition bias" : "relative exchangeability"},
            {is_kappa ? Role::kKappa : Role::kExchange, rows(separate.exchangeabilities), 1, typical});
  }
  if (model.gamma_classes > 1)
    declare(declared, open, {"alpha", "shape of the gamma law of rates across sites"},
            {Role::kAlpha, rows(separate.gamma)});
  if (model.invariant)
    declare(declared, open, {"p_invariant", "share of invariant sites"},
            {Role::kInvariant, rows(separate.gamma), 1, 0.2});

  if (model.frequencies == SequenceModel::Frequencies::kEstimated) {
    const bool is_dna = model.rates.alphabet == Alphabet::kNucleotide;
    const std::string dimension = is_dna ? "nucleotide" : "amino_acid";
    declared.dimension(dimension, letter_labels(is_dna ? kNucleotideLetters : kAminoAcidLetters));
    declare(declared, open, {dimension + "_frequencies", "equilibrium frequency", "", {dimension}},
            {Role::kFrequencies, rows(separate.frequencies), is_strand_symmetric_ ? 2 : states_});
  }
  find_ridges();
  steps_.assign(free_.size(), AdaptiveStep::kFirst);
  declared.hidden("substitution_ratios", ratios);
  declared.hidden("substitution_steps", steps_);
}

void SubstitutionParameters::declare(Declarations& declared, const OpenRows& open, Variable variable, Group group) {
  const bool is_simplex = group.role == Role::kFrequencies;
  const int cells = is_simplex ? states_ : 1;
  const std::string name = variable.name;
  if (group.rows > 1) variable.dimensions.insert(variable.dimensions.begin(), "partition");
  variable.monitor = is_simplex || group.role == Role::kExchange ? Monitor::kSupporting : Monitor::kHeadline;
  if (is_simplex) {
    for (const NamedValue& share : models_.front().named_frequencies()) group.names.push_back(share.name);
  } else {
    group.names = {name};
  }
  group.first = static_cast<int>(ratios.size());
  group.reported.assign(static_cast<std::size_t>(group.rows) * cells, group.typical);
  Group& kept = groups_.emplace_back(std::move(group));
  const bool is_free = declared.parameter(std::move(variable), kept.reported, Domain::kPositive);
  const auto first_open = open.lower_bound({name, 0});
  if (is_free || (first_open != open.end() && first_open->first == name)) {
    kept.coordinate = static_cast<int>(ceilings_.size());
    ceilings_.insert(ceilings_.end(), kept.width, kept.is_share() ? 1 : INFINITY);
  }

  for (int row = 0; row < kept.rows; ++row) {
    const std::span<const double> given =
        std::span(kept.reported).subspan(static_cast<std::size_t>(row) * cells, cells);
    if (kept.role == Role::kInvariant && given[0] >= 1)
      throw InputError({"--set " + name}, fmt::format("{} cannot be {}", name, given[0]), "give a share below 1");
    for (int column = 0; column < kept.width; ++column) {
      if (is_free || open.contains({name, row})) free_.push_back({&kept, row, column});
      const double value = is_simplex && is_strand_symmetric_ ? given[column] + given[3 - column] : given[column];
      ratios.push_back(kept.role == Role::kInvariant ? value / (1 - value) : value);
    }
  }
}

void SubstitutionParameters::find_ridges() {
  std::vector<int> alphas(partitions_, -1);  // They are declared first.
  for (const auto& [group, row, column] : free_) {
    if (group->role == Role::kAlpha) alphas[row] = group->start_of(row);
    if (group->role == Role::kInvariant && alphas[row] >= 0)
      ridges_.push_back({alphas[row], group->start_of(row), row, group->rows > 1 ? row + 1 : partitions_});
  }
}

std::vector<double> SubstitutionParameters::decode(const Group& group, std::span<const double> row) const {
  if (group.role == Role::kInvariant) return {row[0] / (1 + row[0])};
  if (group.role != Role::kFrequencies) return {row[0]};
  if (is_strand_symmetric_) return positive_frequencies({row[0], row[1], row[1], row[0]});
  return positive_frequencies({row.begin(), row.end()});
}

void SubstitutionParameters::report() {
  for (Group& group : groups_) {
    auto next = group.reported.begin();
    for (int row = 0; row < group.rows; ++row)
      next = std::ranges::copy(decode(group, std::span(ratios).subspan(group.start_of(row), group.width)), next).out;
  }
}

template <typename Put>
void SubstitutionParameters::put_coordinates(const Group& group, int partition, const Put& put) const {
  const std::span<const double> row = std::span(ratios).subspan(group.start_of(partition), group.width);
  const double divisor = group.role == Role::kFrequencies ? std::accumulate(row.begin(), row.end(), 0.0) : 1;
  for (int column = 0; column < group.width; ++column)
    put(group.coordinate + column, group.to_coordinate(row[column] / divisor));
}

void SubstitutionParameters::write_point(int partition, std::span<double> point) const {
  for (const Group& group : groups_) {
    if (group.coordinate >= 0) put_coordinates(group, partition, [&](int at, double value) { point[at] = value; });
  }
}

NamedValues SubstitutionParameters::values_at(int partition, std::span<const double> point) const {
  NamedValues values;
  std::vector<double> row;
  for (const Group& group : groups_) {
    row.resize(group.width);
    for (int column = 0; column < group.width; ++column) {
      row[column] = group.coordinate < 0 ? ratios[group.start_of(partition) + column]
                                         : group.to_ratio(point[group.coordinate + column]);
    }
    const std::vector<double> decoded = decode(group, row);
    for (std::size_t at = 0; at < group.names.size(); ++at) values[group.names[at]] = decoded[at];
  }
  return values;
}

const GammaDirichlet* SubstitutionParameters::gamma_prior(const Group& group) const {
  if (group.role == Role::kKappa) return &kappa_prior_;
  static constexpr GammaDirichlet kExponential{1, 1};  // The shares of such variates are flat Dirichlet.
  if (group.role == Role::kFrequencies) return &kExponential;
  return group.role == Role::kAlpha ? &alpha_prior_ : nullptr;
}

// The others are the odds of a uniform share, for an exchangeability times its typical value.
double SubstitutionParameters::log_prior(const Group& group, double ratio) const {
  if (const GammaDirichlet* prior = gamma_prior(group)) return prior->log_density({&ratio, 1});
  const double sum = ratio + group.median_odds();
  return std::log(ratio / (sum * sum));
}

void SubstitutionParameters::start(Stream& stream) {
  for (const auto& [group, row, column] : free_) {
    const double spread = group->role == Role::kFrequencies ? 0.2 : 0.5;
    ratios[group->start_of(row) + column] = group->typical * std::exp(spread * stream.normal());
  }
}

void SubstitutionParameters::draw_from_prior(Stream& stream) {
  for (const auto& [group, row, column] : free_) {
    double& ratio = ratios[group->start_of(row) + column];
    if (const GammaDirichlet* prior = gamma_prior(*group)) {
      prior->draw({&ratio, 1}, 1, stream);
      continue;
    }
    ratio = group->median_odds() * (1 / stream.uniform() - 1);
  }
}

void SubstitutionParameters::sweep(std::deque<LikelihoodProxy>& proxies, bool backwards, double adaptation,
                                   Stream& stream) {
  for (std::size_t turn = 0; turn < free_.size(); ++turn) {
    const std::size_t index = backwards ? free_.size() - 1 - turn : turn;
    const auto [group, row, column] = free_[index];
    double& ratio = ratios[group->start_of(row) + column];
    const double before = ratio;
    double log_ratio = -log_prior(*group, ratio);
    ratio *= std::exp(steps_[index] * bactrian_step(stream));
    log_ratio += log_prior(*group, ratio);

    const int last = std::min(group->rows > 1 ? row + 1 : partitions_, static_cast<int>(proxies.size()));
    for (int partition = row; partition < last; ++partition) {
      put_coordinates(*group, partition, [&](int at, double value) { proxies[partition].set(at, value); });
      log_ratio += proxies[partition].change();
    }
    const bool accepted = stream.accept(log_ratio);
    for (int partition = row; partition < last; ++partition) proxies[partition].settle(accepted);
    if (!accepted) ratio = before;
    AdaptiveStep::adapt(steps_[index], accepted, adaptation);
  }
}

// The rates have the mean square m(alpha) / (1 - p), which the move keeps. It is a symmetric step in log alpha that
// scales 1 - p by m' / m, so in the log odds its Jacobian is p / p'.
double SubstitutionParameters::propose_slide(const Ridge& ridge, Stream& stream) {
  const auto squares = [&](double shape) {
    const std::vector<double> rates = gamma_rates(shape, models_.front().model().gamma_classes);
    return std::inner_product(rates.begin(), rates.end(), rates.begin(), 0.0);
  };
  double& alpha = ratios[ridge.alpha];
  double& odds = ratios[ridge.invariant];
  // Many data shorten the ridge, so the steps have many sizes.
  const double size = 1.5 * std::pow(20, -std::pow(stream.uniform(), 2));
  const double new_alpha = alpha * std::exp(size * bactrian_step(stream));
  const double new_odds = (1 + odds) * squares(alpha) / squares(new_alpha) - 1;
  if (!(new_odds > 0)) return -HUGE_VAL;
  const auto log_density = [&] {
    // The uniform prior has the density p (1 - p) in the log odds, and the Jacobian cancels its p.
    return alpha_prior_.log_density({&alpha, 1}) - std::log1p(odds);
  };
  const double before = log_density();
  alpha = new_alpha;
  odds = new_odds;
  return log_density() - before;
}

void SubstitutionParameters::slide_along_ridges(std::deque<LikelihoodProxy>& proxies, Stream& stream) {
  if (ridges_.empty()) return;
  const std::vector<double> before = ratios;
  const auto end_of = [&](const Ridge& ridge) { return std::min(ridge.end, static_cast<int>(proxies.size())); };
  std::vector<double> log_ratios;
  std::vector<int> moved;
  for (const Ridge& ridge : ridges_) {
    if (!std::isfinite(log_ratios.emplace_back(propose_slide(ridge, stream)))) continue;
    for (int partition = ridge.first; partition < end_of(ridge); ++partition) moved.push_back(partition);
  }
  std::vector<double> gains(proxies.size());
  parallel_for(moved.size(), [&](std::size_t at) {
    std::vector<double> point = proxies[moved[at]].point();
    write_point(moved[at], point);
    gains[moved[at]] = proxies[moved[at]].evaluate(std::move(point));
  });
  for (std::size_t at = 0; at < ridges_.size(); ++at) {
    const Ridge& ridge = ridges_[at];
    for (int partition = ridge.first; partition < end_of(ridge); ++partition) log_ratios[at] += gains[partition];
    if (stream.accept(log_ratios[at])) {
      for (int partition = ridge.first; partition < end_of(ridge); ++partition) proxies[partition].force();
    } else {
      for (const int place : {ridge.alpha, ridge.invariant}) ratios[place] = before[place];
    }
  }
}

}  // namespace codonbayes
