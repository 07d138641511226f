#include "codonbayes/blocks/omega_model.hpp"

namespace codonbayes {

BoundedParameter omega_parameter(std::string name, double start, double lower, double upper) {
  return {std::move(name), {lower, upper}, start, /*knee=*/0.1};
}

OmegaModel one_omega() {
  return {.parameters = {{omega_parameter("omega", 0.3)}}, .classes = [](const NamedValues& values) {
            return ClassTable{{values.at("omega")}, {{1, {0}}}};
          }};
}

bool root_branches_merge(const Tree& tree, const std::vector<int>& branch_class) {
  return tree.child_counts()[0] == 2 && branch_class[1] == branch_class[tree.subtree_ends()[1]];
}

}  // namespace codonbayes
