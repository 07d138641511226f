#include "translation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "apps/options/command.hpp"
#include "apps/options/settings_file.hpp"
#include "codonbayes/input/load.hpp"
#include "codonbayes/input/profile_list.hpp"
#include "codonbayes/input/text_file.hpp"

namespace codonbayes::bayescode {
namespace {

constexpr std::string_view kPriors =
#include "bayescode_priors.inc"
    ;

constexpr long kMostComponents = 100;
constexpr std::size_t kMostOmegaClasses = 100;

/// BayesCode keeps a last column of stops as a site without data, and its tables have a row for it.
void put_back_column_of_stops(Alignment& alignment, Notices& notices) {
  const auto tells_of_it = [](const std::string& notice) {
    return notice.ends_with("stops and gaps and was dropped.");
  };
  if (std::erase_if(notices, tells_of_it) == 0) return;
  Alignment longer = Alignment::all_missing(alignment.taxa, alignment.sites + 1);
  for (std::size_t taxon = 0; taxon < alignment.taxa.size(); ++taxon)
    std::copy_n(&alignment.at(taxon, 0), alignment.sites, &longer.at(taxon, 0));
  alignment.symbols = std::move(longer.symbols);
  alignment.sites = longer.sites;
}

std::vector<Profile> read_profiles(const Call& call, const std::string& path, std::size_t sites, Notices& notices) {
  std::vector<Profile> profiles = read_profile_list(path, notices);
  if (profiles.size() == sites) return profiles;
  const std::string counts = fmt::format("{} profiles for {} sites", profiles.size(), sites);
  if (profiles.size() > sites || call.program != "mutselomega")
    throw InputError({path}, "there are " + counts, "give one row for each codon of the alignment");
  notices.push_back(fmt::format("{} has {}, so each site chooses among them.", path, counts));
  return profiles;
}

Dataset load_inputs(const Call& call, Notices& notices) {
  const auto text = [&](const char* flag) { return call.flags.get<std::string>(flag).value_or(""); };
  InputFiles files{.alignment = text("alignment"), .tree = text("tree")};
  files.traits = text("traitsfile");
  files.calibrations = text("fossils");
  files.mask_stops = true;
  if (call.flags.has("outgroup")) files.outgroup = split_at_commas(text("outgroup"));
  Dataset data = load_dataset(files, notices);
  put_back_column_of_stops(data.alignment, notices);
  for (Node& node : data.tree.nodes) node.mark = 0;  // BayesCode's models have no classes of branches.
  if (call.flags.has("profiles")) data.profiles = read_profiles(call, text("profiles"), data.alignment.sites, notices);

  const auto& fossils = data.calibrations;
  if (!fossils.empty() && (fossils[0].node != 0 || std::isinf(fossils[0].upper))) {
    throw InputError({text("fossils")}, "the root has no upper bound, so its age would grow without end",
                     "add a row with the NodeName Root and a finite UpperBound");
  }
  return data;
}

Translation under_bayescode_priors(const std::string& name, Dataset data) {
  const Model& model = *std::ranges::find(models(), name, &Model::name);
  std::vector<std::string> names;
  for (const Model& known : models()) names.push_back(known.name);
  std::vector<Fault> faults;
  const Choices priors =
      read_settings_text(kPriors, "bayescode.toml", model_options(models()), names, faults).by_model.at(name);
  if (!faults.empty()) throw InputError(std::move(faults));

  Analysis analysis{std::move(data), model.default_settings()};
  for (const Option& option : model.options) {
    if (priors.has(option.name))
      analysis.settings[option.name] = checked_value(spec_of(option), priors.options.at(option.name));
  }
  for (const auto& [parameter, given] : priors.fixed) analysis.fixed[parameter] = given.value;
  return {&model, std::move(analysis)};
}

void set_components(const Choices& flags, Analysis& analysis, Notices& notices) {
  OptionValue& components = analysis.settings.at("max-components");
  const long asked = flags.get<long>("ncat").value_or(std::get<long>(components));
  const long most = std::min(kMostComponents, static_cast<long>(analysis.data.alignment.sites));
  if (!analysis.data.profiles.empty()) {
    components = 0L;
    return;
  }
  components = asked > 0 ? std::min(asked, most) : most;
  if (asked > most) notices.push_back(fmt::format("--ncat is cut to {}, as in BayesCode.", most));
}

std::vector<double> read_omegas(const std::string& path) {
  const OptionSpec omega{"omega", Kind::kReal, "", 0, 90};
  std::istringstream text(read_text_file(path));
  std::vector<double> omegas;
  std::size_t number = 0;
  for (std::string line; std::getline(text, line) && omegas.size() <= kMostOmegaClasses;) {
    ++number;
    std::erase(line, '"');
    std::vector<std::string> cells = split_at_commas(line);
    std::erase(cells, "");
    if (cells.empty()) continue;
    try {
      omegas.push_back(std::get<double>(checked_value(omega, {cells.size() == 1 ? cells[0] : line, {}})));
    } catch (const InputError& error) {
      throw InputError({path, number}, error.faults()[0].cause,
                       error.faults()[0].remedy + " on each line, with a decimal point and no header");
    }
  }
  if (omegas.empty() || omegas.size() > kMostOmegaClasses) {
    throw InputError({path}, omegas.empty() ? "there is no omega in this file" : "there are too many omegas",
                     fmt::format("give from 1 to {}, one on each line", kMostOmegaClasses));
  }
  return omegas;
}

/// The omegas of the classes, or none if they are free.
std::vector<double> fixed_omegas(const Choices& flags) {
  constexpr double kLeastFixed = 1e-8;  // Acts as 0 would.
  std::vector<double> omegas;
  if (const auto path = flags.get<std::string>("omegaarray")) {
    omegas = read_omegas(*path);
  } else if (!flags.flag("freeomega")) {
    if (flags.get<long>("omegancat").value_or(1) > 1) {
      throw InputError({"--omegancat"}, "the classes' omegas are neither estimated nor given",
                       "add --freeomega, or give them with --omegaarray");
    }
    omegas = {1};
  }
  for (double& omega : omegas) omega = std::max(kLeastFixed, omega + flags.get<double>("omegashift").value_or(0));
  return omegas;
}

Translation translate_site_model(const Call& call, Notices& notices) {
  const Choices& flags = call.flags;
  const bool is_flat = flags.flag("flatfitness");
  if (is_flat && flags.has("profiles"))
    throw InputError({"--flatfitness"}, "fitness cannot be both flat and given", "leave out this or --profiles");
  const std::vector<double> fixed = fixed_omegas(flags);
  const bool has_omega = is_flat || fixed != std::vector{1.0};
  Translation translation = under_bayescode_priors(is_flat     ? "class-omega"
                                                   : has_omega ? "mutsel-omega"
                                                               : "mutsel",
                                                   load_inputs(call, notices));
  Analysis& analysis = translation.analysis;
  if (!is_flat) set_components(flags, analysis, notices);
  if (!has_omega) return translation;

  if (fixed.empty()) {
    analysis.settings.at("omega-classes") = flags.get<long>("omegancat").value_or(1);
    analysis.settings.at("prior-omega-shift") = flags.get<double>("omegashift").value_or(0);
  } else {
    analysis.settings.at("omega-classes") = static_cast<long>(fixed.size());
    analysis.fixed[fixed.size() > 1 ? "class_omega" : is_flat ? "omega" : "omega_star"] = fixed;
  }
  return translation;
}

Translation translate_dated_model(const Call& call, Notices& notices) {
  const Choices& flags = call.flags;
  const bool has_ne = call.program == "nodemutsel";
  Translation translation = under_bayescode_priors(has_ne ? "mutsel-ne" : "node-omega", load_inputs(call, notices));
  auto& [data, settings, fixed] = translation.analysis;
  if (has_ne) set_components(flags, translation.analysis, notices);
  // The engine refuses this prior where Ne is 1 at the root, so it cannot stand in the file of priors.
  if (!data.profiles.empty()) settings.at("prior-root-ne-log-sd") = settings.at("prior-root-rate-log-sd");
  settings.at("prior-wishart-extra-degrees") = flags.get<long>("df").value_or(0);
  settings.at("prior-wishart-one-scale") = flags.flag("uniq_kappa");
  settings.at("record-covariance-scales") = true;

  if (flags.flag("clamp_pop_sizes")) fixed["log_ne"].assign(data.tree.nodes.size(), 0);
  if (flags.flag("clamp_nuc_matrix")) {
    fixed["nucleotide_frequencies"].assign(4, 1);
    fixed["exchangeabilities"].assign(6, 1);
  }
  if (flags.flag("clamp_corr_matrix")) {
    const std::size_t size = 2 + data.traits.size();
    std::vector<double>& identity = fixed["covariance"] = std::vector<double>(size * size);
    for (std::size_t i = 0; i < size; ++i) identity[i * size + i] = 1;
  }
  return translation;
}

}  // namespace

Translation translate(const Call& call, Notices& notices) {
  return call.program == "mutselomega" ? translate_site_model(call, notices) : translate_dated_model(call, notices);
}

}  // namespace codonbayes::bayescode
