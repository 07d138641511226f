#include "variables.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <numeric>
#include <string>
#include <utility>

#include "hdf5.hpp"

namespace codonbayes {
namespace {

using hdf5::Handle;
using hdf5::Shape;
using Names = std::vector<std::string>;

std::vector<std::size_t> count_from(std::size_t first, std::size_t count) {
  std::vector<std::size_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

bool counts_from_one(const Names& labels) {
  std::size_t number = 0;
  return std::ranges::all_of(labels, [&](const std::string& label) { return label == std::to_string(++number); });
}

bool is_ragged(const Schema& schema, const Variable& variable) {
  return !variable.dimensions.empty() && schema.dimension(variable.dimensions.front()).labels.empty();
}

/// The variable that tells how far each state fills a dimension that changes size.
std::string size_name(const std::string& dimension) { return dimension + "_count"; }

/// A group with the dimensions that its variables use.
class VariableGroup {
 public:
  VariableGroup(hid_t file, const char* name, const Schema& schema)
      : group_(hdf5::create_group(file, name)), schema_(schema) {
    hdf5::set_word(group_, "inference_library", "CodonBayes");
  }

  /// Puts these two dimensions before those of every variable.
  void lead_with(std::size_t chains, const std::vector<std::size_t>& draws) {
    leading_ = {"chain", "draw"};
    scales_.emplace("chain", hdf5::write_dimension(group_, "chain", count_from(0, chains)));
    scales_.emplace("draw", hdf5::write_dimension(group_, "draw", draws));
  }

  void add_unlabelled(const std::string& dimension, std::size_t size) {
    scales_.emplace(dimension, hdf5::write_unlabelled_dimension(group_, dimension, size));
  }

  void write(const Variable& variable, const hdf5::RecordSource& record) {
    describe(hdf5::write_records(group_, variable.name, shape_of(variable), record), variable);
  }

  void write(const Variable& variable, std::span<const double> values) {
    describe(hdf5::write_array(group_, variable.name, shape_of(variable), values), variable);
  }

  [[nodiscard]] hid_t id() const { return group_; }

 private:
  hid_t scale(const std::string& name) {
    if (!scales_.contains(name)) {
      const Names& labels = schema_.dimension(name).labels;
      scales_.emplace(name, counts_from_one(labels) ? hdf5::write_dimension(group_, name, count_from(1, labels.size()))
                                                    : hdf5::write_dimension(group_, name, labels));
    }
    return scales_.at(name);
  }

  std::vector<hid_t> scales_of(const Variable& variable) {
    std::vector<hid_t> scales;
    for (const auto& names : {leading_, variable.dimensions}) {
      for (const auto& name : names) scales.push_back(scale(name));
    }
    return scales;
  }

  Shape shape_of(const Variable& variable) {
    Shape shape;
    for (const hid_t dimension : scales_of(variable)) shape.push_back(hdf5::shape_of(dimension).front());
    return shape;
  }

  void describe(hid_t dataset, const Variable& variable) {
    unsigned axis = 0;
    for (const hid_t dimension : scales_of(variable)) hdf5::attach_dimension(dataset, axis++, dimension);
    for (const auto& [name, text] : {std::pair{"description", variable.description},
                                     {"unit", variable.unit},
                                     {"indexed_by", variable.indexed_by}}) {
      if (!text.empty()) hdf5::set_word(dataset, name, text);
    }
  }

  Handle group_;
  const Schema& schema_;
  Names leading_;
  std::map<std::string, Handle> scales_;
};

void write_posterior(hid_t file, const Run& run, std::size_t first) {
  VariableGroup group(file, "posterior", run.schema);
  group.lead_with(run.chains.size(), count_from(first, run.draws - first));
  for (std::size_t index = 0; index < run.schema.draw.size(); ++index) {
    const Variable& variable = run.schema.draw[index];
    const std::size_t size = run.schema.size_of(variable);
    for (const auto& chain : run.chains) {
      if (chain.draws.at(index).size() != run.draws * size)
        throw std::logic_error(variable.name + " has the wrong size");
    }
    group.write(variable, [&](std::size_t chain, std::size_t draw) {
      return std::span(run.chains[chain].draws[index]).subspan((first + draw) * size, size);
    });
  }
}

/// For each dimension that changes size, its size in the states from `first` on, chain by chain.
Arrays ragged_sizes(const Run& run, std::size_t first) {
  Arrays sizes;
  for (std::size_t index = 0; index < run.schema.state.size(); ++index) {
    const Variable& variable = run.schema.state[index];
    const std::size_t row_size = run.schema.size_of(variable);
    const bool ragged = is_ragged(run.schema, variable);
    std::vector<double> rows;
    for (const auto& chain : run.chains) {
      for (const Values& state : std::span(chain.states).subspan(first)) {
        const std::size_t count = ragged ? state.at(index).size() / row_size : 1;
        if (state.at(index).size() != count * row_size) throw std::logic_error(variable.name + " has the wrong size");
        rows.push_back(static_cast<double>(count));
      }
    }
    if (ragged && sizes.emplace(variable.dimensions.front(), rows).first->second != rows) {
      throw std::logic_error(variable.name + " differs in length from another variable of its dimension");
    }
  }
  return sizes;
}

void write_states(hid_t file, const Run& run, std::size_t first_draw) {
  const std::vector<std::size_t>& all_draws = run.chains.front().state_draws;
  const std::vector<std::size_t> draws(std::ranges::lower_bound(all_draws, first_draw), all_draws.end());
  const std::size_t first = all_draws.size() - draws.size();
  VariableGroup group(file, "states", run.schema);
  hdf5::set_count(group.id(), "states", draws.size());
  if (draws.empty()) return;

  group.lead_with(run.chains.size(), draws);
  // Coordinates have no checksum, so the reader takes the draws' numbers from here.
  std::vector<double> numbers;
  for (std::size_t chain = 0; chain < run.chains.size(); ++chain)
    numbers.insert(numbers.end(), draws.begin(), draws.end());
  group.write({"draw_number", "The draw of /posterior that the state belongs to"}, numbers);
  for (const auto& [dimension, sizes] : ragged_sizes(run, first)) {
    group.add_unlabelled(dimension, static_cast<std::size_t>(std::max(1.0, std::ranges::max(sizes))));
    group.write({size_name(dimension), "How much of the dimension is in use; the rest is NaN"}, sizes);
  }
  for (std::size_t index = 0; index < run.schema.state.size(); ++index) {
    group.write(run.schema.state[index], [&](std::size_t chain, std::size_t state) {
      return std::span(run.chains[chain].states[first + state][index]);
    });
  }
}

std::vector<double> read_exactly(hid_t dataset, const Shape& leading, std::size_t size, const std::string& name) {
  std::vector<double> values = hdf5::read_array(dataset, leading);
  if (values.size() != size) throw hdf5::Error(name + " has the wrong shape");
  return values;
}

std::vector<std::size_t> read_counts(hid_t group, const std::string& name, std::size_t chain, std::size_t size) {
  const std::vector<double> counts = read_exactly(hdf5::open(group, name), {chain}, size, name);
  return {counts.begin(), counts.end()};
}

void read_states(hid_t file, const Schema& schema, std::size_t chain, ChainOutput& output) {
  const Handle group = hdf5::open(file, "states");
  const std::size_t states = hdf5::get_count(group, "states");
  if (states == 0) return;
  output.state_draws = read_counts(group, "draw_number", chain, states);
  output.states.resize(states);
  for (const auto& variable : schema.state) {
    const Handle dataset = hdf5::open(group, variable.name);
    const std::size_t row_size = schema.size_of(variable);
    const std::vector<std::size_t> rows =
        is_ragged(schema, variable) ? read_counts(group, size_name(variable.dimensions.front()), chain, states)
                                    : std::vector<std::size_t>(states, 1);
    for (std::size_t state = 0; state < states; ++state) {
      const std::vector<double> padded = hdf5::read_array(dataset, {chain, state});
      if (rows[state] > padded.size() / row_size) throw hdf5::Error(variable.name + " has the wrong shape");
      output.states[state].emplace_back(padded.data(), padded.data() + rows[state] * row_size);
    }
  }
}

template <class Item>
void append(std::vector<Item>& items, std::vector<Item> more) {
  if (items.empty()) {
    items = std::move(more);
  } else {
    std::ranges::move(more, std::back_inserter(items));
  }
}

}  // namespace

void write_constants(hid_t file, const Schema& schema) {
  VariableGroup group(file, "constant_data", schema);
  for (std::size_t index = 0; index < schema.constant.size(); ++index) {
    group.write(schema.constant[index], schema.constant_values.at(index));
  }
}

Values read_constants(hid_t file, const Schema& schema) {
  Values values;
  for (const auto& variable : schema.constant) {
    const Handle dataset = hdf5::open(file, "constant_data/" + variable.name);
    values.push_back(read_exactly(dataset, {}, schema.size_of(variable), variable.name));
  }
  return values;
}

void write_draws(hid_t file, const Run& run, std::size_t first) {
  write_posterior(file, run, first);
  write_states(file, run, first);
}

void read_draws(hid_t file, const Schema& schema, std::size_t count, std::vector<ChainOutput>& chains) {
  for (std::size_t chain = 0; chain < chains.size(); ++chain) {
    ChainOutput output;
    for (const auto& variable : schema.draw) {
      const Handle dataset = hdf5::open(file, "posterior/" + variable.name);
      output.draws.push_back(read_exactly(dataset, {chain}, count * schema.size_of(variable), variable.name));
    }
    read_states(file, schema, chain, output);
    append_draws(chains[chain], std::move(output));
  }
}

void append_draws(ChainOutput& chain, ChainOutput more) {
  chain.draws.resize(std::max(chain.draws.size(), more.draws.size()));
  for (std::size_t index = 0; index < more.draws.size(); ++index)
    append(chain.draws[index], std::move(more.draws[index]));
  append(chain.states, std::move(more.states));
  append(chain.state_draws, std::move(more.state_draws));
}

}  // namespace codonbayes
