#include "codonbayes/models/model.hpp"

namespace codonbayes {

// Each is defined in its own file in this folder.
Model mutsel_model();
Model mutsel_omega_model();
Model mutsel_ne_model();
Model node_omega_model();
Model site_omega_model();
Model dp_omega_model();
Model class_omega_model();
std::vector<Model> site_models();
std::vector<Model> branch_models();
std::vector<Model> sequence_models();

const std::vector<Model>& models() {
  static const std::vector<Model> kModels = [] {
    std::vector all{mutsel_model(),     mutsel_omega_model(), mutsel_ne_model(),  node_omega_model(),
                    site_omega_model(), dp_omega_model(),     class_omega_model()};
    for (const auto& family : {site_models(), branch_models(), sequence_models()})
      all.insert(all.end(), family.begin(), family.end());
    return all;
  }();
  return kModels;
}

Settings Model::default_settings() const {
  Settings settings;
  for (const Option& option : options) settings[option.name] = option.default_value;
  return settings;
}

}  // namespace codonbayes
