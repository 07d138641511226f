#include "stored_analysis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "codonbayes/core/error.hpp"
#include "codonbayes/input/load.hpp"

namespace codonbayes {
namespace {

using Json = nlohmann::json;

Json to_object(const Settings& settings) {
  Json object = Json::object();
  for (const auto& [name, value] : settings)
    object[name] = std::visit([](const auto& held) { return Json(held); }, value);
  return object;
}

/// A run from before an option existed did what its default does.
Json settings_with_defaults(const Model& model, const AnalysisTexts& texts) {
  Json settings = to_object(model.default_settings());
  settings.update(Json::parse(texts.at("settings")));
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
    names.merge(differing_keys(settings_with_defaults(model, asked).get<Json::object_t>(),
                               settings_with_defaults(model, stored).get<Json::object_t>()));
  }
  return {names.begin(), names.end()};
}

}  // namespace codonbayes
