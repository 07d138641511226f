// One omega for the gene, or classes of sites (Yang, Nielsen, Goldman and Pedersen 2000).

#include <fmt/core.h>

#include <boost/math/special_functions/beta.hpp>

#include "define_omega_model.hpp"

namespace codonbayes {
namespace {

constexpr int kBetaClasses = 10;
using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

void add_class(double weight, double omega, ClassTable& classes) {
  classes.sites.push_back({weight, {static_cast<int>(classes.omegas.size())}});
  classes.omegas.push_back(omega);
}

/// Class i has the weight `pi`, and the omega `omegai` or else 1.
std::function<ClassTable(const NamedValues&)> numbered_classes(int count) {
  return [count](const NamedValues& values) {
    ClassTable classes;
    for (int one = 0; one < count; ++one) {
      const auto omega = values.find(fmt::format("omega{}", one));
      add_class(values.at(fmt::format("p{}", one)), omega == values.end() ? 1 : omega->second, classes);
    }
    return classes;
  };
}

/// The last answer is kept, since it is slow to find and most moves of a sampler leave the beta alone.
const std::array<double, kBetaClasses>& beta_medians(double p, double q) {
  thread_local std::pair<double, double> last{0, 0};
  thread_local std::array<double, kBetaClasses> medians;
  if (last == std::pair(p, q)) return medians;
  last = {0, 0};
  for (int one = 0; one < kBetaClasses; ++one)
    medians[one] = boost::math::ibeta_inv(p, q, (one + 0.5) / kBetaClasses, InDoubles());
  last = {p, q};
  return medians;
}

/// Equally likely classes at the medians of a beta and, given `p1`, one more at `omega_s` or else 1.
ClassTable beta_classes(const NamedValues& values) {
  const bool extra = values.contains("p1");
  ClassTable classes;
  for (const double omega : beta_medians(values.at("beta_p"), values.at("beta_q")))
    add_class((extra ? values.at("p0") : 1) / kBetaClasses, omega, classes);
  if (extra) add_class(values.at("p1"), values.contains("omega_s") ? values.at("omega_s") : 1, classes);
  return classes;
}

/// Ten omegas below 1, and then ten from 1 to 11.
ClassTable grid_classes() {
  ClassTable classes;
  for (int bin = 0; bin < kGridBins; ++bin) add_class(0, grid_value(bin, 0, 1), classes);
  for (int bin = 0; bin < kGridBins; ++bin) add_class(0, grid_value(bin, 1, 11), classes);
  return classes;
}

BayesGrid m2a_grid() {
  ClassTable classes = grid_classes();
  add_class(0, 1, classes);
  return {classes, 10'000, [](int point, BayesGrid::Mixture& mixture) {
            const auto [p0, p1, p2] = grid_shares(point / 100);
            mixture = {{point % 10, p0}, {2 * kGridBins, p1}, {kGridBins + point / 10 % 10, p2}};
          }};
}

BayesGrid m8_grid() {
  std::vector<double> masses;  // By p, q and bin.
  for (int shape = 0; shape < 100; ++shape) {
    const auto below = [&](double bin) {
      return boost::math::ibeta(grid_value(shape / 10, 0, 2), grid_value(shape % 10, 0, 2), bin / kGridBins,
                                InDoubles());
    };
    for (int bin = 0; bin < kGridBins; ++bin) masses.push_back(below(bin + 1) - below(bin));
  }
  return {grid_classes(), 10'000, [masses](int point, BayesGrid::Mixture& mixture) {
            const double p0 = grid_value(point % 10, 0, 1);
            mixture = {{kGridBins + point / 10 % 10, 1 - p0}};
            for (int bin = 0; bin < kGridBins; ++bin)
              mixture.emplace_back(bin, p0 * masses[point / 100 * kGridBins + bin]);
          }};
}

OmegaModel m1a(const Tree& /*tree*/) {
  return {.parameters = {{omega_parameter("omega0", 0.1, 1e-6, 1)}, {{"p0", 0.7}, {"p1", 0.3}}},
          .classes = numbered_classes(2),
          .starts = {{}}};
}

OmegaModel m2a(const Tree& /*tree*/) {
  return {.parameters = {{omega_parameter("omega0", 0.1, 1e-6, 1), omega_parameter("omega2", 3, 1)},
                         {{"p0", 0.6}, {"p1", 0.3}, {"p2", 0.1}}},
          .classes = numbered_classes(3),
          .starts = {{}, {{"p0", 0.8}, {"p1", 0.19}, {"p2", 0.01}, {"omega2", 8}}},
          .nestings = {null_at("m1a", {{"p2", 0}})},
          .grid = m2a_grid};
}

/// The null of clade model C (Weadick and Chang 2012).
OmegaModel m2a_rel(const Tree& tree) {
  OmegaModel model = m2a(tree);
  model.parameters.scalars.back() = omega_parameter("omega2", 3);
  model.starts.push_back({{"p0", 0.5}, {"p1", 0.15}, {"p2", 0.35}, {"omega0", 0.02}, {"omega2", 0.3}});
  model.grid = nullptr;
  return model;
}

OmegaModel m3(const Tree& /*tree*/) {
  const std::vector omegas{omega_parameter("omega0", 0.05), omega_parameter("omega1", 0.5),
                           omega_parameter("omega2", 2)};
  return {.parameters = {omegas, {{"p0", 0.5}, {"p1", 0.35}, {"p2", 0.15}}},
          .classes = numbered_classes(3),
          .starts = {{},
                     {{"omega0", 0.01}, {"omega1", 0.1}, {"omega2", 0.5}},
                     {{"p2", 0.02}, {"omega1", 1}, {"omega2", 8}}},
          .nestings = {equal_omegas(omegas)},
          .exchangeable = 3};
}

OmegaModel m7(const Tree& /*tree*/) {
  constexpr Prior kPrior{Prior::Law::kLogNormal, 1, 1.5};
  return {.parameters = {{{"beta_p", {0.005, 99}, 0.4, kPrior}, {"beta_q", {0.005, 99}, 1, kPrior}}},
          .classes = beta_classes,
          .starts = {{}}};
}

OmegaModel m8a(const Tree& tree) {
  OmegaModel model = m7(tree);
  model.parameters.shares = {{"p0", 0.85}, {"p1", 0.15}};
  model.starts = {{{"beta_p", 0.7}, {"beta_q", 4}}};
  return model;
}

OmegaModel m8(const Tree& tree) {
  OmegaModel model = m8a(tree);
  model.parameters.scalars.push_back(omega_parameter("omega_s", 2.5, 1));
  model.starts = {{}, {{"p0", 0.99}, {"p1", 0.01}, {"omega_s", 8}}};
  model.nestings = {null_at("m7", {{"p0", 1}, {"p1", 0}}), null_at("m8a", {{"omega_s", 1}}, /*on_boundary=*/true)};
  model.grid = m8_grid;
  return model;
}

OmegaModel m0(const Tree& /*tree*/) { return one_omega(); }

OmegaModel fel(const Tree& /*tree*/) {
  OmegaModel model = one_omega();
  model.tests_each_site = true;
  return model;
}

/// As in HyPhy.
RateModel fel_rates(const Analysis& analysis) {
  using namespace std::string_literals;
  return codon_rates(analysis.data, {{"frequencies", "cf3x4"s}, {"rate-form", "mg"s}, {"nucleotide-model", "gtr"s}},
                     analysis.fixed);
}

RateFamily fitness_family(bool by_codon) {
  return {fitness_rate_options(),
          [by_codon](const Analysis& analysis) { return fitness_rates(analysis.data, analysis.settings, by_codon); }};
}

}  // namespace

std::vector<Model> site_models() {
  return {define_omega_model("m0", "one omega", m0),
          define_omega_model("m1a", "sites with omega below 1 or at 1", m1a),
          define_omega_model("m2a", "m1a, and sites with omega above 1", m2a),
          define_omega_model("m2a-rel", "m1a, and sites with any omega", m2a_rel),
          define_omega_model("m3", "three classes of sites", m3),
          define_omega_model("m7", "omega follows a beta distribution across sites", m7),
          define_omega_model("m8a", "m7, and sites with omega at 1", m8a),
          define_omega_model("m8", "m7, and sites with omega above 1", m8),
          define_omega_model("fmutsel0", "one omega, and a fitness for each amino acid", m0, fitness_family(false)),
          define_omega_model("fmutsel", "one omega, and a fitness for each codon", m0, fitness_family(true)),
          define_omega_model("fel", "a test of each site, on its own synonymous and non-synonymous rates", fel,
                             {.options = {}, .declare = fel_rates, .offers_synonymous_classes = false})};
}

}  // namespace codonbayes
