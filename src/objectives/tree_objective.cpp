#include "tree_objective.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <numeric>

#include "codonbayes/core/error.hpp"
#include "codonbayes/numeric/parallel.hpp"

namespace codonbayes {
namespace {

/// Of the logarithm of a part's rate, over that of the first.
constexpr Interval kLogRateRange{-16, 16};

double total_of(std::span<const double> values) { return std::accumulate(values.begin(), values.end(), 0.0); }

/// Adds the variables of `more`, with what so many sites tell of them.
void append_sites(Information more, double sites, Information& information) {
  for (Information::Form& form : more.coordinates) {
    for (Information::Term& term : form) term.variable += information.variables;
    information.coordinates.push_back(std::move(form));
  }
  for (Information::Form& form : more.measured) {
    for (Information::Term& term : form) term = {term.variable + information.variables, term.factor * std::sqrt(sites)};
    information.measured.push_back(std::move(form));
  }
  information.variables += more.variables;
}

/// The variables of the branches can scale a tree too. So that this is not counted twice, the variance that they give
/// is taken from that of each scale, which only the forms from `first` on measure.
void discount_scales(std::size_t first, std::span<const int> scales, std::span<const double> by_branches,
                     Information& information) {
  std::vector<std::map<int, double>> curvatures(scales.size());  // Between each scale and the variables.
  for (const Information::Form& form : std::span(information.measured).subspan(first)) {
    const auto scale = form.empty() ? scales.end() : std::ranges::find(scales, form.back().variable);
    if (scale == scales.end()) continue;
    for (const auto [variable, factor] : form)
      curvatures[scale - scales.begin()][variable] += factor * form.back().factor;
  }
  for (std::size_t set = 0; set < scales.size(); ++set) {
    const double own = curvatures[set][scales[set]];
    const double rest = std::max(by_branches[set] - own, 0.05 * own + 1e-9);
    Information::Form& form = information.measured.emplace_back();
    // With an omega for each branch, a form of all would make the matrix dense.
    for (const auto& [variable, curvature] : curvatures[set]) {
      if (std::abs(curvature) > 0.01 * own) form.push_back({variable, curvature / std::sqrt(rest)});
    }
  }
}

}  // namespace

TreeObjective::TreeObjective(PartitionedData data, std::vector<int> branch_class)
    : data_(std::move(data)), branch_class_(std::move(branch_class)), parsimony_(data_.parts.size()) {
  const Tree& tree = data_.whole.tree;
  branch_class_.resize(tree.size());
  for (std::size_t set = 0; set < (data_.separate.lengths ? data_.parts.size() : 1); ++set) {
    const std::size_t sites = data_.separate.lengths ? data_.parts[set].sites.size() : data_.whole.alignment.sites;
    const Stretch stretch{kSiteSaturation, 0.1 / static_cast<double>(sites)};
    lengths_.push_back(data_.clock == PartitionedData::Clock::kNone
                           ? free_length_coordinates(tree, branch_class_, stretch)
                           : clock_coordinates(data_, stretch));
  }
  lengths_in_set_ = lengths_.front()->bounds().size();
}

void TreeObjective::declare(const std::vector<Group>& groups) {
  const auto append = [&](const std::vector<Interval>& more) {
    bounds_.insert(bounds_.end(), more.begin(), more.end());
  };
  for (const Group& group : groups) {
    for (std::size_t part = 0; part < data_.parts.size(); ++part) {
      const Arrays& fixed = data_.parts[part].fixed;
      if (part == 0 || group.separate) {
        const ParameterList list = group.parameters(part);
        slices_.push_back(
            {group, list, {list, fixed}, bounds_.size(), {}, group.separate ? data_.parts[part].suffix : ""});
        append(slices_.back().coordinates.bounds());
      }
      Slice& slice = slices_.back();
      slice.parts.push_back(part);
      const Arrays& first = data_.parts[slice.parts.front()].fixed;
      for (const std::string& name : slice.coordinates.names()) {
        if (fixed.contains(name)) slice.group.canonical = {};
        if (fixed.contains(name) == first.contains(name) && (!fixed.contains(name) || fixed.at(name) == first.at(name)))
          continue;
        throw InputError({"--set " + name}, fmt::format("the partitions share {}", name),
                         fmt::format("give one value for all, or add {} to --separate", group.option_word));
      }
    }
  }
  first_rate_ = bounds_.size();
  append(std::vector(free_rates(), kLogRateRange));
  for (const auto& set : lengths_) append(set->bounds());
}

std::vector<std::string> TreeObjective::names_in(std::size_t part) const {
  std::vector<std::string> names;
  for (const Slice& slice : slices_) {
    if (std::ranges::binary_search(slice.parts, part))
      names.insert(names.end(), slice.coordinates.names().begin(), slice.coordinates.names().end());
  }
  return names;
}

std::size_t TreeObjective::free_rates() const {
  return data_.separate.rates && data_.fixed_rates.empty() ? data_.parts.size() - 1 : 0;
}

std::vector<double> TreeObjective::rates_at(const Point& point) const {
  std::vector<double> rates = data_.fixed_rates;
  rates.resize(data_.parts.size(), 1);
  for (std::size_t place = 0; place < free_rates(); ++place) rates[place + 1] = std::exp(point[first_rate_ + place]);
  double mean = 0;
  for (std::size_t part = 0; part < rates.size(); ++part) mean += data_.parts[part].share * rates[part];
  for (double& rate : rates) rate /= mean;
  return rates;
}

std::span<const double> TreeObjective::length_part(const Point& point, std::size_t set) const {
  return std::span(point).subspan(first_rate_ + free_rates() + set * lengths_in_set_, lengths_in_set_);
}

std::vector<Estimates> TreeObjective::parts_at(const Point& point) const {
  return parts_at(point, data_.separate.lengths ? std::vector<double>() : lengths_[0]->lengths(length_part(point, 0)));
}

std::vector<Estimates> TreeObjective::parts_at(const Point& point, std::span<const double> given_lengths) const {
  std::vector<Estimates> parts(data_.parts.size());
  for (const Slice& slice : slices_) {
    for (const std::size_t part : slice.parts)
      slice.coordinates.decode(std::span(point).subspan(slice.first), parts[part].values);
  }
  const std::vector<double> rates = rates_at(point);
  for (std::size_t part = 0; part < parts.size(); ++part) {
    if (given_lengths.empty()) parts[part].lengths = lengths_[part]->lengths(length_part(point, part));
    for (const double length : given_lengths) parts[part].lengths.push_back(rates[part] * length);
  }
  return parts;
}

void TreeObjective::across_groups(const Point& point, std::span<const Estimates> parts, double step,
                                  const Visitor& visit) const {
  parallel_for(slices_.size(), [&](std::size_t at) {
    const Slice& slice = slices_[at];
    const std::span own = std::span(point).subspan(slice.first, slice.coordinates.size());
    for (const std::size_t part : slice.parts) {
      NamedValues low = parts[part].values;
      NamedValues high = low;
      for (std::size_t place = 0; place < own.size(); ++place) {
        const auto [below, above] = either_side(own, slice.coordinates.bounds(), place, step);
        slice.coordinates.decode_one(below, place, low);
        slice.coordinates.decode_one(above, place, high);
        visit(slice.first + place, part, slice.group.kind, low, high, above[place] - below[place]);
        slice.coordinates.decode_one(own, place, low);
        slice.coordinates.decode_one(own, place, high);
      }
    }
  });
}

double TreeObjective::log_likelihood(const Point& point, std::span<double> gradient) {
  return evaluate(point, gradient, Arithmetic::kDouble);
}

std::optional<double> TreeObjective::rough_log_likelihood(const Point& point, std::span<double> gradient) {
  // Shorter rows would be mostly padding.
  if (data_.whole.alignment.alphabet != Alphabet::kCodon) return {};
  return evaluate(point, gradient, Arithmetic::kSingle);
}

double TreeObjective::evaluate(const Point& point, std::span<double> gradient, Arithmetic arithmetic) {
  const std::vector<Estimates> parts = parts_at(point);
  std::vector<double> values(parts.size());
  std::vector<Slopes> slopes(parts.size());
  parallel_for(parts.size(), [&](std::size_t part) {
    values[part] = part_log_likelihood(part, parts[part], gradient.empty() ? nullptr : &slopes[part], arithmetic);
  });
  if (gradient.empty()) return total_of(values);

  std::ranges::fill(gradient, 0);
  across_groups(point, parts, 1e-5,
                [&](std::size_t place, std::size_t part, Kind kind, const NamedValues& below, const NamedValues& above,
                    double distance) {
                  const OfValues& first_order = slopes[part].first_order;
                  gradient[place] += (first_order(kind, above) - first_order(kind, below)) / distance;
                });
  const std::vector<double> rates = rates_at(point);
  std::vector by_length(lengths_.size(), std::vector<double>(branch_class_.size()));
  std::vector<double> by_log_rate(parts.size());
  for (std::size_t part = 0; part < parts.size(); ++part) {
    for (std::size_t node = 1; node < branch_class_.size(); ++node) {
      by_length[part % lengths_.size()][node] += rates[part] * slopes[part].by_length[node];
      by_log_rate[part] += parts[part].lengths[node] * slopes[part].by_length[node];
    }
  }
  const double by_all_rates = total_of(by_log_rate);
  for (std::size_t part = 1; part <= free_rates(); ++part)
    gradient[first_rate_ + part - 1] = by_log_rate[part] - data_.parts[part].share * rates[part] * by_all_rates;
  for (std::size_t set = 0; set < lengths_.size(); ++set) {
    lengths_[set]->pull_back(length_part(point, set), by_length[set],
                             gradient.subspan(first_rate_ + free_rates() + set * lengths_in_set_, lengths_in_set_));
  }
  return total_of(values);
}

void TreeObjective::measure_groups(const Point& point, std::span<const Estimates> parts, std::span<const int> scales,
                                   Information& information) const {
  constexpr double kStep = 0.02;
  struct Column {
    std::size_t part;
    Kind kind;
    Information::Form slopes;  ///< Of those signals that change, which stand in the place of variables.
  };
  const auto column = [&](std::size_t part, Kind kind, const Signals& below, const Signals& above, double distance) {
    const double factor = std::sqrt(static_cast<double>(data_.parts[part].sites.size())) / distance;
    Column changes{part, kind, {}};
    for (int signal = 0; signal < std::ssize(below); ++signal) {
      if (above[signal] != below[signal]) changes.slopes.push_back({signal, factor * (above[signal] - below[signal])});
    }
    return changes;
  };
  std::vector<SignalsOfValues> signals;
  std::vector<std::vector<Column>> columns(information.variables);
  for (std::size_t part = 0; part < parts.size(); ++part) {
    const SignalsOfValues& of = signals.emplace_back(signals_near(part, parts[part]));
    const NamedValues& values = parts[part].values;
    columns[scales[part % scales.size()]].push_back(
        column(part, kSpeeds, of(kSpeeds, values, 1 - kStep), of(kSpeeds, values, 1 + kStep), 2 * kStep));
  }
  across_groups(point, parts, kStep,
                [&](std::size_t place, std::size_t part, Kind kind, const NamedValues& below, const NamedValues& above,
                    double distance) {
                  columns[place].push_back(
                      column(part, kind, signals[part](kind, below, 1), signals[part](kind, above, 1), distance));
                });
  std::vector<std::vector<Information::Form>> rows(2 * parts.size());
  for (int variable = 0; variable < information.variables; ++variable) {
    for (const auto& [part, kind, slopes] : columns[variable]) {
      std::vector<Information::Form>& own = rows[2 * part + kind];
      if (!slopes.empty()) own.resize(std::max<std::size_t>(own.size(), slopes.back().variable + 1));
      for (const auto [signal, slope] : slopes) own[signal].push_back({variable, slope});
    }
  }
  for (std::vector<Information::Form>& own : rows) std::ranges::move(own, std::back_inserter(information.measured));
}

Information TreeObjective::information(const Point& point) const {
  const std::vector<Estimates> parts = parts_at(point);
  const auto sites = [&](std::size_t part) { return static_cast<double>(data_.parts[part].sites.size()); };
  Information information{.variables = static_cast<int>(first_rate_ + free_rates())};
  for (int place = 0; place < information.variables; ++place) information.coordinates.push_back({{place, 1}});
  const std::vector<double> rates = rates_at(point);
  for (std::size_t part = 1; part <= free_rates(); ++part) {
    // The changes in this part, against those in the others. Rates that vary across sites blur a long tree's count.
    const double length = total_of(parts[part].lengths);
    const double curvature = sites(part) * length / (1 + length) * (1 - data_.parts[part].share * rates[part]);
    information.measured.push_back({{static_cast<int>(first_rate_ + part - 1), std::sqrt(std::max(curvature, 0.0))}});
  }
  std::vector<int> scales;
  std::vector<double> by_branches;  // What they tell of each scale.
  for (std::size_t set = 0; set < lengths_.size(); ++set) {
    const double count = data_.separate.lengths ? sites(set) : static_cast<double>(data_.whole.alignment.sites);
    append_sites(lengths_[set]->information(length_part(point, set)), count, information);
    scales.push_back(information.variables - 1);
    double& sum = by_branches.emplace_back();
    for (const double length : lengths_[set]->lengths(length_part(point, set)))
      sum += count * length / (1 + length / kSiteSaturation);
  }
  const std::size_t first = information.measured.size();
  measure_groups(point, parts, scales, information);
  discount_scales(first, scales, by_branches, information);
  return information;
}

const std::vector<double>& TreeObjective::parsimony(std::size_t part) const {
  const Dataset& own = data_.parts[part].data;
  if (parsimony_[part].empty()) parsimony_[part] = parsimony_lengths(own.tree, own.alignment, own.code);
  return parsimony_[part];
}

void TreeObjective::encode_rates(const NamedValues& values, Point& point) const {
  const auto log_rate = [&](std::size_t part) {
    const auto given = values.find("partition_rate" + data_.parts[part].suffix);
    const double one_change = 1 / static_cast<double>(data_.parts[part].sites.size());
    return std::log(given != values.end() ? given->second : total_of(parsimony(part)) + one_change);
  };
  for (std::size_t part = 1; part <= free_rates(); ++part)
    point.push_back(std::clamp(log_rate(part) - log_rate(0), kLogRateRange.lower, kLogRateRange.upper));
}

Point TreeObjective::point_at(const Estimates& estimates) const {
  Point point;
  for (const Slice& slice : slices_)
    slice.coordinates.encode(values_of_part(data_.parts[slice.parts.front()].suffix, estimates.values), point);
  encode_rates(estimates.values, point);
  const std::size_t nodes = branch_class_.size();
  for (std::size_t set = 0; set < lengths_.size(); ++set) {
    std::vector<double> lengths(nodes);
    if (!estimates.lengths.empty()) {
      const bool has_own = data_.separate.lengths && estimates.lengths.size() == (1 + lengths_.size()) * nodes;
      std::copy_n(&estimates.lengths[has_own ? (1 + set) * nodes : 0], nodes, lengths.begin());
    } else if (data_.separate.lengths) {
      lengths = parsimony(set);
    } else {
      for (std::size_t part = 0; part < data_.parts.size(); ++part) {
        for (std::size_t node = 1; node < nodes; ++node)
          lengths[node] += data_.parts[part].share * parsimony(part)[node];
      }
    }
    lengths_[set]->encode(estimates.values, lengths, point);
  }
  return point;
}

NamedValues TreeObjective::values_at(const Point& point) const {
  NamedValues all = lengths_[0]->values(length_part(point, 0));
  for (const Slice& slice : slices_) {
    NamedValues values = slice.coordinates.decode(std::span(point).subspan(slice.first));
    if (slice.group.canonical) slice.group.canonical(values);
    for (const auto& [name, value] : values) all[name + slice.suffix] = value;
  }
  const std::vector<double> rates = rates_at(point);
  for (std::size_t part = 0; data_.separate.rates && part < rates.size(); ++part)
    all["partition_rate" + data_.parts[part].suffix] = rates[part];
  return all;
}

Estimates TreeObjective::estimates_at(const Point& point) const {
  if (!data_.separate.lengths) return {values_at(point), lengths_[0]->lengths(length_part(point, 0))};
  Estimates estimates{values_at(point), std::vector<double>(branch_class_.size())};
  for (std::size_t part = 0; part < lengths_.size(); ++part) {
    const std::vector<double> own = lengths_[part]->lengths(length_part(point, part));
    for (std::size_t node = 1; node < own.size(); ++node)
      estimates.lengths[node] += data_.parts[part].share * own[node];
    estimates.lengths.insert(estimates.lengths.end(), own.begin(), own.end());
  }
  return estimates;
}

std::vector<NamedValue> TreeObjective::quantities(const Point& point) const {
  const Estimates estimates = estimates_at(point);
  const auto tree_length = [&](std::size_t set) {
    return total_of(std::span(estimates.lengths).subspan(set * branch_class_.size(), branch_class_.size()));
  };
  std::vector<NamedValue> quantities{{"tree_length", tree_length(0)}};
  const auto add = [&](const std::string& name) { quantities.push_back({name, estimates.values.at(name)}); };
  for (std::size_t part = 0; part < data_.parts.size(); ++part) {
    if (data_.separate.lengths) quantities.push_back({"tree_length" + data_.parts[part].suffix, tree_length(1 + part)});
    if (data_.separate.rates) add("partition_rate" + data_.parts[part].suffix);
  }
  for (const Slice& slice : slices_) {
    for (const std::string& name : slice.coordinates.names()) add(name + slice.suffix);
  }
  for (const auto& more : {counted_values(), lengths_[0]->quantities(length_part(point, 0))})
    quantities.insert(quantities.end(), more.begin(), more.end());
  return quantities;
}

std::shared_ptr<FittedSites> TreeObjective::fitted_sites(const Point& point) const {
  const std::vector<Estimates> at = parts_at(point);
  std::vector<DensePart> parts;
  for (std::size_t part = 0; part < at.size(); ++part)
    parts.emplace_back(dense_part(part, at[part])).sites = data_.parts[part].sites;
  return make_dense_sites(data_.whole.tree, data_.whole.alignment, data_.whole.code, std::move(parts));
}

std::vector<SiteColumn> TreeObjective::in_order_of_sites(std::vector<SiteColumn> columns) const {
  for (SiteColumn& column : columns) {
    const std::vector<double> by_part = column.values;
    std::size_t next = 0;
    for (const PartitionedData::Part& part : data_.parts) {
      for (const std::size_t site : part.sites) column.values[site] = by_part[next++];
    }
  }
  return columns;
}

void TreeObjective::refuse_clock(const char* command) const {
  if (data_.clock == PartitionedData::Clock::kNone && !data_.separate.lengths) return;
  throw InputError({data_.separate.lengths ? "--separate" : "--clock"},
                   fmt::format("{} takes the branch lengths of the tree as they are", command),
                   data_.separate.lengths ? "separate rates instead of lengths" : "leave it out");
}

double TreeObjective::log_likelihood_as_given() {
  refuse_clock("likelihood");
  std::vector<Fault> faults;
  const Location set{"--set"};
  const Location where{"TREE"};
  const auto lacks = [&](const std::string& name, const char* value) {
    faults.push_back({set, name + " has no value", fmt::format("add --set {}={}", name, value)});
  };
  for (const Slice& slice : slices_) {
    for (const std::string& name : slice.coordinates.free_names()) lacks(name + slice.suffix, "VALUE");
  }
  if (free_rates() > 0) lacks("partition_rate", "VALUE,VALUE,...");
  const Tree& tree = data_.whole.tree;
  if (!tree.has_lengths()) {
    const bool codons = data_.whole.alignment.alphabet == Alphabet::kCodon;
    faults.push_back({where, "the tree has no branch lengths",
                      fmt::format("give them in substitutions per {}", codons ? "codon" : "site")});
  }
  if (!faults.empty()) throw InputError(std::move(faults));
  std::vector<double> lengths;
  lengths.reserve(tree.nodes.size());
  for (const Node& node : tree.nodes) lengths.push_back(node.length.value_or(0));
  const std::vector<Estimates> parts = parts_at({}, lengths);
  double total = 0;
  for (std::size_t part = 0; part < parts.size(); ++part)
    total += part_log_likelihood(part, parts[part], nullptr, Arithmetic::kDouble);
  return total;
}

}  // namespace codonbayes
