#include "metadata.hpp"

#include <limits>
#include <nlohmann/json.hpp>
#include <span>

#include "hdf5.hpp"

namespace codonbayes {

NLOHMANN_JSON_SERIALIZE_ENUM(Monitor, {{Monitor::kNone, "none"},
                                       {Monitor::kSupporting, "supporting"},
                                       {Monitor::kHeadline, "headline"},
                                       {Monitor::kProbability, "probability"}})
// With defaults, so that a field can be added without making older files unreadable.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Dimension, name, labels)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Variable, name, description, unit, dimensions, monitor, indexed_by,
                                                table, column)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Schema, dimensions, draw, state, constant, tree)

namespace {

using Json = nlohmann::json;

std::string to_text(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

template <class Convert>
auto from_text(const std::string& text, Convert convert) {
  try {
    return convert(Json::parse(text));
  } catch (const Json::exception& error) {
    throw hdf5::Error(error.what());
  }
}

}  // namespace

std::string schema_to_text(const Schema& schema) { return to_text(schema); }

Schema schema_from_text(const std::string& text) {
  return from_text(text, [](const Json& json) { return json.get<Schema>(); });
}

std::string acceptance_to_text(const std::vector<Acceptance>& acceptance) {
  Json json = Json::array();
  for (const auto& [proposal, dimension, rate] : acceptance) {
    json.push_back({{"proposal", proposal}, {"dimension", dimension}, {"rate", rate}});
  }
  return to_text(json);
}

std::vector<Acceptance> acceptance_from_text(const std::string& text) {
  return from_text(text, [](const Json& json) {
    std::vector<Acceptance> acceptance;
    for (const Json& entry : json) {
      acceptance.push_back({entry.at("proposal"), entry.at("dimension"), {}});
      for (const Json& rate : entry.at("rate")) {
        acceptance.back().rate.push_back(rate.is_null() ? std::numeric_limits<double>::quiet_NaN()
                                                        : rate.get<double>());
      }
    }
    return acceptance;
  });
}

PackedCheckpoints pack(const std::vector<ChainCheckpoint>& checkpoints) {
  PackedCheckpoints packed;
  const auto put = [&](const std::vector<double>& values) {
    packed.values.insert(packed.values.end(), values.begin(), values.end());
    return values.size();
  };
  Json index = Json::array();
  for (const auto& chain : checkpoints) {
    Json sampler = Json::array();
    for (const auto& [name, values] : chain.sampler) sampler.push_back({{"name", name}, {"size", put(values)}});
    Json warmup = Json::array();
    for (const auto& values : chain.warmup_draws) warmup.push_back(put(values));
    index.push_back({{"sampler", sampler}, {"warmup", warmup}});
  }
  packed.index = to_text(index);
  return packed;
}

std::vector<ChainCheckpoint> unpack(const PackedCheckpoints& packed) {
  std::span<const double> rest = packed.values;
  const auto take = [&](std::size_t size) {
    if (size > rest.size()) throw hdf5::Error("the checkpoint has too few values");
    std::vector<double> values(rest.data(), rest.data() + size);
    rest = rest.subspan(size);
    return values;
  };
  return from_text(packed.index, [&](const Json& index) {
    std::vector<ChainCheckpoint> checkpoints;
    for (const Json& entry : index) {
      ChainCheckpoint& chain = checkpoints.emplace_back();
      for (const Json& array : entry.at("sampler")) chain.sampler.emplace(array.at("name"), take(array.at("size")));
      for (const Json& size : entry.at("warmup")) chain.warmup_draws.push_back(take(size));
    }
    return checkpoints;
  });
}

}  // namespace codonbayes
