#include "codonbayes/models/model.hpp"

namespace codonbayes {

// Each is defined in its own file in this folder.
Model mutsel_model();

const std::vector<Model>& models() {
  static const std::vector<Model> kModels{mutsel_model()};
  return kModels;
}

Settings Model::default_settings() const {
  Settings settings;
  for (const Option& option : options) settings[option.name] = option.default_value;
  return settings;
}

}  // namespace codonbayes
