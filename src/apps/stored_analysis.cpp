#include "stored_analysis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <set>

#include "codonbayes/core/error.hpp"
#include "codonbayes/input/load.hpp"
#include "codonbayes/summary/folder.hpp"

namespace codonbayes {
namespace {

using Json = nlohmann::json;

Json to_object(const Settings& settings) {
  Json object = Json::object();
  for (const auto& [name, value] : settings)
    object[name] = std::visit([](const auto& held) { return Json(held); }, value);
  return object;
}

/// Options that a model gained after its first release. Result folders hold fingerprints from before they existed.
constexpr auto kAddedOptions = std::to_array<std::string_view>({"clock", "separate", "prior-omega-learnt-law",
                                                                "prior-omega-shift", "prior-wishart-extra-degrees",
                                                                "prior-wishart-one-scale", "record-covariance-scales"});

/// A run from before an option existed did what its default does.
Json::object_t normal_settings(const Model& model, const AnalysisTexts& texts) {
  const Json defaults = to_object(model.default_settings());
  Json settings = defaults;
  settings.update(Json::parse(texts.at("settings")));
  for (const std::string_view name : kAddedOptions) {
    if (defaults.contains(name) && settings.at(name) == defaults.at(name)) settings.erase(name);
  }
  return settings;
}

template <class Map>
std::set<std::string> differing_keys(const Map& first, const Map& second) {
  std::set<std::string> keys;
  for (const auto& [one, other] : {std::pair{&first, &second}, {&second, &first}}) {
    for (const auto& [key, value] : *one) {
      if (!other->contains(key) || other->at(key) != value) keys.insert(key);
    }
  }
  return keys;
}

[[noreturn]] void refuse_unknown(const std::filesystem::path& run_file, const char* kind, const std::string& name) {
  throw InputError({run_file.string()},
                   fmt::format("the run uses the {} '{}', which this CodonBayes lacks", kind, name),
                   "resume it with the version that started it");
}

}  // namespace

AnalysisTexts analysis_texts(const Model& model, const Analysis& analysis) {
  AnalysisTexts texts = to_texts(analysis.data);
  texts["model"] = model.name;
  texts["settings"] = to_object(analysis.settings).dump();
  texts["fixed_values"] = Json(analysis.fixed).dump();
  return texts;
}

AnalysisTexts normal_form(AnalysisTexts texts) {
  const auto model = std::ranges::find(models(), texts.at("model"), &Model::name);
  if (model != models().end()) texts["settings"] = Json(normal_settings(*model, texts)).dump();
  return texts;
}

std::string fingerprint_of_fit(const Model& model, const Analysis& analysis) {
  AnalysisTexts texts = analysis_texts(model, analysis);
  Json::object_t settings = normal_settings(model, texts);
  std::erase_if(settings, [](const auto& setting) { return setting.first.starts_with("prior-"); });
  texts["settings"] = Json(settings).dump();
  return fingerprint_of(texts);
}

const Model& stored_model(const AnalysisTexts& texts, const std::filesystem::path& run_file) {
  const auto found = std::ranges::find(models(), texts.at("model"), &Model::name);
  if (found == models().end()) refuse_unknown(run_file, "model", texts.at("model"));
  return *found;
}

Analysis stored_analysis(const Model& model, const AnalysisTexts& texts, const std::filesystem::path& run_file) {
  Settings settings = model.default_settings();
  for (const auto& [name, value] : Json::parse(texts.at("settings")).get<Json::object_t>()) {
    if (!settings.contains(name)) refuse_unknown(run_file, "option", name);
    std::visit([&json = value](auto& held) { json.get_to(held); }, settings.at(name));
  }
  return {
      .data = from_texts(texts), .settings = settings, .fixed = Json::parse(texts.at("fixed_values")).get<Arrays>()};
}

std::vector<std::string> differences(const Model& model, const AnalysisTexts& asked, const AnalysisTexts& stored) {
  std::set<std::string> names = differing_keys(asked, stored);
  if (names.erase("settings") > 0 && !names.contains("model")) {
    names.merge(differing_keys(normal_settings(model, asked), normal_settings(model, stored)));
  }
  return {names.begin(), names.end()};
}

}  // namespace codonbayes
