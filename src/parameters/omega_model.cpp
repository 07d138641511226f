#include "codonbayes/parameters/omega_model.hpp"

#include "codonbayes/process/substitution_models.hpp"

namespace codonbayes {

BoundedParameter omega_parameter(std::string name, double start, double lower, double upper) {
  return {
      std::move(name), {lower, upper}, start, {lower == 1 ? Prior::Law::kSelection : Prior::Law::kOmega}, /*knee=*/0.1};
}

OmegaModel one_omega() {
  return {.parameters = {{omega_parameter("omega", 0.3)}},
          .classes =
              [](const NamedValues& values) {
                return ClassTable{{values.at("omega")}, {{1, {0}}}};
              },
          .branch_omegas = 1};
}

OmegaModel with_synonymous_rates(OmegaModel model, int classes) {
  if (classes == 1) return model;
  model.parameters.scalars.push_back({"synonymous_shape", {0.1, 99}, 2, {Prior::Law::kLogNormal, 2, 1.25}});
  model.classes = [classes, by_omega = std::move(model.classes)](const NamedValues& values) {
    return by_omega(values).split_by(gamma_rates(values.at("synonymous_shape"), classes));
  };
  return model;
}

bool root_branches_merge(const Tree& tree, const std::vector<int>& branch_class) {
  return tree.child_counts()[0] == 2 && branch_class[1] == branch_class[tree.subtree_ends()[1]];
}

}  // namespace codonbayes
