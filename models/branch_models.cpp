// Omega differs between branches: at all sites (Yang 1998), or at some (Zhang, Nielsen and Yang 2005; Bielawski and
// Yang 2004).

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "codonbayes/core/error.hpp"
#include "define_omega_model.hpp"

namespace codonbayes {
namespace {

/// The classes of branches, numbered in the order of their marks, and an omega for each.
struct Marks {
  Marks(const Tree& tree, const std::string& prefix) {
    std::set<int> marks;
    for (int node = 1; node < tree.size(); ++node) marks.insert(tree.nodes[node].mark);
    if (marks.size() < 2) {
      throw InputError({"--foreground"},
                       marks.contains(0) ? "the model compares classes of branches, and no branch is marked"
                                         : "the model compares classes of branches, and all have the same mark",
                       "mark some with #1 in the tree, or with --foreground or --foreground-clade");
    }
    for (const Node& node : tree.nodes)
      branch_class.push_back(static_cast<int>(std::distance(marks.begin(), marks.lower_bound(node.mark))));
    branch_class[0] = 0;
    const bool numbered = marks.size() - marks.count(0) > 1;
    for (const int mark : marks) {
      omegas.push_back(omega_parameter(prefix + (mark == 0  ? "_background"
                                                 : numbered ? fmt::format("_foreground{}", mark)
                                                            : "_foreground"),
                                       1));
    }
  }

  std::vector<int> branch_class;
  std::vector<BoundedParameter> omegas;
};

/// Adds a class of sites with an omega of its own on each class of branches.
void add_divergent(double weight, const std::vector<BoundedParameter>& omegas, const NamedValues& values,
                   ClassTable& classes) {
  classes.sites.push_back({weight, {}});
  for (const BoundedParameter& omega : omegas) {
    classes.sites.back().omega.push_back(static_cast<int>(classes.omegas.size()));
    classes.omegas.push_back(values.at(omega.name));
  }
}

OmegaModel omega_by_branch(const std::vector<BoundedParameter>& omegas, std::vector<int> branch_class) {
  const auto classes = [omegas](const NamedValues& values) {
    ClassTable one;
    add_divergent(1, omegas, values, one);
    return one;
  };
  return {.parameters = {omegas},
          .classes = classes,
          .branch_class = std::move(branch_class),
          .nestings = {equal_omegas(omegas)},
          .branch_omegas = static_cast<int>(omegas.size())};
}

OmegaModel branch(const Tree& tree) {
  const Marks marks(tree, "omega");
  return omega_by_branch(marks.omegas, marks.branch_class);
}

OmegaModel free_ratio(const Tree& tree) {
  std::vector<int> branch_class(tree.size());
  const int merged = root_branches_merge(tree, branch_class) ? tree.subtree_ends()[1] : 0;
  std::vector<BoundedParameter> omegas;
  for (int node = 1; node < tree.size(); ++node) {
    if (node == merged) continue;
    branch_class[node] = static_cast<int>(omegas.size());
    std::string name = "omega_" + tree.nodes[node].name;
    std::ranges::replace(name, '-', '_');  // As `--set` does.
    while (std::ranges::count(omegas, name, &BoundedParameter::name) > 0) name += '_';
    omegas.push_back(omega_parameter(name, 1));
  }
  return omega_by_branch(omegas, branch_class);
}

/// `p2` is split between classes 2a and 2b in the ratio of `p0` to `p1`.
std::array<double, 4> branch_site_weights(double p0, double p1, double p2) {
  const double first = p0 + p1 > 0 ? p0 / (p0 + p1) : 0.5;
  return {p0, p1, p2 * first, p2 * (1 - first)};
}

BayesGrid branch_site_grid() {
  // On the background: ten omegas below 1, and 1. On the foreground: the same omega, or one of ten above 1.
  constexpr int kKinds = kGridBins + 1;
  ClassTable classes;
  for (int bin = 0; bin < kKinds; ++bin) classes.omegas.push_back(bin < kGridBins ? grid_value(bin, 0, 1) : 1);
  for (int bin = 0; bin < kGridBins; ++bin) classes.omegas.push_back(grid_value(bin, 1, 11));
  for (int background = 0; background < kKinds; ++background) {
    for (int bin = 0; bin < kKinds; ++bin)
      classes.sites.push_back({0, {background, bin < kGridBins ? kKinds + bin : background}});
  }
  return {classes, 10'000, [](int point, BayesGrid::Mixture& mixture) {
            const auto weights = std::apply(branch_site_weights, grid_shares(point / 100));
            const int conserved = point % 10 * kKinds;
            const int neutral = kGridBins * kKinds;
            const int high = point / 10 % 10;
            mixture = {{conserved + kGridBins, weights[0]},
                       {neutral + kGridBins, weights[1]},
                       {conserved + high, weights[2]},
                       {neutral + high, weights[3]}};
          }};
}

OmegaModel branch_site_null(const Tree& tree) {
  const auto classes = [](const NamedValues& values) {
    const auto weights = branch_site_weights(values.at("p0"), values.at("p1"), values.at("p2"));
    return ClassTable{{values.at("omega0"), 1, values.contains("omega2") ? values.at("omega2") : 1},
                      {{weights[0], {0, 0}}, {weights[1], {1, 1}}, {weights[2], {0, 2}}, {weights[3], {1, 2}}}};
  };
  OmegaModel model{.parameters = {{omega_parameter("omega0", 0.1, 1e-6, 1)}, {{"p0", 0.6}, {"p1", 0.3}, {"p2", 0.1}}},
                   .classes = classes,
                   .branch_class = Marks(tree, "").branch_class,
                   .starts = {{}, {{"p0", 0.3}, {"p1", 0.1}, {"p2", 0.6}}}};
  for (int& one : model.branch_class) one = std::min(one, 1);
  return model;
}

OmegaModel branch_site(const Tree& tree) {
  OmegaModel model = branch_site_null(tree);
  model.parameters.scalars.push_back(omega_parameter("omega2", 3, 1));
  model.starts.push_back({{"p2", 0.01}, {"omega2", 50}});
  model.nestings = {null_at("branch-site-a-null", {{"omega2", 1}}, /*on_boundary=*/true)};
  model.grid = branch_site_grid;
  return model;
}

BayesGrid clade_grid(int branch_classes) {
  ClassTable classes;
  for (int bin = 0; bin <= kGridBins; ++bin) {
    classes.omegas.push_back(bin < kGridBins ? grid_value(bin, 0, 1) : 1);
    classes.sites.push_back({0, std::vector(branch_classes, bin)});
  }
  // Each class of branches has its own places, which mark a class of sites as divergent even where the values agree.
  for (int at = 0; at < branch_classes * kGridBins; ++at) classes.omegas.push_back(grid_value(at % kGridBins, 0, 3));
  const int divergent = branch_classes == 2 ? 100 : 1000;
  for (int one = 0; one < divergent; ++one) {
    classes.sites.push_back({0, {}});
    for (int digits = one, branch = 0; branch < branch_classes; digits /= 10, ++branch)
      classes.sites.back().omega.push_back((1 + branch) * kGridBins + 1 + digits % 10);
  }
  return {classes, 1000 * divergent, [](int point, BayesGrid::Mixture& mixture) {
            const auto [p0, p1, p2] = grid_shares(point / 10 % 100);
            mixture = {{point % 10, p0}, {kGridBins, p1}, {kGridBins + 1 + point / 1000, p2}};
          }};
}

/// Two classes of sites with one omega on all branches, and a divergent one.
OmegaModel clade_model(const Tree& tree, std::vector<BoundedParameter> shared, std::string null) {
  const Marks marks(tree, "omega2");
  const auto classes = [omegas = marks.omegas](const NamedValues& values) {
    ClassTable three{
        {values.at("omega0"), values.contains("omega1") ? values.at("omega1") : 1},
        {{values.at("p0"), std::vector(omegas.size(), 0)}, {values.at("p1"), std::vector(omegas.size(), 1)}}};
    add_divergent(values.at("p2"), omegas, values, three);
    return three;
  };
  const auto embed = [omegas = marks.omegas](NamedValues& values) {
    for (const BoundedParameter& omega : omegas) values[omega.name] = values.at("omega2");
  };
  shared.insert(shared.end(), marks.omegas.begin(), marks.omegas.end());
  OmegaModel model{.parameters = {shared, {{"p0", 0.45}, {"p1", 0.25}, {"p2", 0.3}}},
                   .classes = classes,
                   .branch_class = marks.branch_class,
                   .nestings = {{std::move(null), embed}}};
  // These models often have several maxima, which differ in where the divergent class is fast.
  for (const double background : {0.2, 2.5}) {
    for (const double foreground : {0.2, 2.5}) {
      NamedValues& start = model.starts.emplace_back();
      for (const BoundedParameter& omega : marks.omegas)
        start[omega.name] = &omega == marks.omegas.data() ? background : foreground;
    }
  }
  return model;
}

OmegaModel clade_c(const Tree& tree) {
  OmegaModel model = clade_model(tree, {omega_parameter("omega0", 0.05, 1e-6, 1)}, "m2a-rel");
  const int branch_classes = std::ranges::max(model.branch_class) + 1;
  // The grid grows tenfold with each class.
  if (branch_classes <= 3) model.grid = [branch_classes] { return clade_grid(branch_classes); };
  return model;
}

OmegaModel clade_d(const Tree& tree) {
  OmegaModel model = clade_model(tree, {omega_parameter("omega0", 0.05), omega_parameter("omega1", 0.8)}, "m3");
  for (NamedValues start : std::vector(model.starts)) {
    start.insert({{"p1", 0.1}, {"omega1", 3}});
    model.starts.push_back(start);
  }
  model.exchangeable = 2;
  return model;
}

}  // namespace

std::vector<Model> branch_models() {
  std::vector marked{
      define_omega_model("branch", "an omega for each class of branches", branch),
      define_omega_model("branch-site-a", "m1a, and sites with omega above 1 on the marked branches", branch_site),
      define_omega_model("branch-site-a-null", "branch-site-a with that omega at 1", branch_site_null),
      define_omega_model("clade-c", "m1a, and sites with an omega for each class of branches", clade_c),
      define_omega_model("clade-d", "clade-c with two free omegas in place of m1a's", clade_d)};
  for (Model& model : marked) model.uses_marks = true;
  marked.push_back(define_omega_model("free-ratio", "an omega for each branch", free_ratio));
  return marked;
}

}  // namespace codonbayes
