#include "chain.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <numeric>

#include "apps/stored_analysis.hpp"
#include "codonbayes/core/durable_write.hpp"
#include "codonbayes/core/site_variable.hpp"
#include "codonbayes/mcmc/points.hpp"
#include "codonbayes/store/read.hpp"

namespace codonbayes::bayescode {

Run load_chain(const std::string& name, std::string_view sampler) {
  const std::string path = name + ".chain";
  const std::string start = fmt::format("start one with {} -a ALIGNMENT -t TREE", sampler);
  if (!std::filesystem::exists(path))
    throw InputError({path}, "there is no such chain", "give the name without an ending, or " + start);
  Notices notices;
  Run run;
  try {
    run = read_run(path, notices);
  } catch (const UnreadableRun& error) {
    const std::string& cause = error.faults().front().cause;
    if (!cause.starts_with("this is not a CodonBayes run")) throw;
    throw InputError({path}, cause, "for a chain that BayesCode made, use its own programs; or " + start);
  }
  print_notices(notices);

  const std::string& model = run.analysis.at("model");
  std::string_view maker = model == "mutsel-ne" ? "nodemutsel" : model == "node-omega" ? "nodeomega" : "mutselomega";
  if (!run.analysis.contains(kIterationsPerPoint)) maker = "codonbayes run";
  if (maker == sampler) return run;
  throw InputError({path}, fmt::format("this chain is from {}, not from {}", maker, sampler),
                   "use the programs that go with that one, or codonbayes-summarize");
}

Chain::Chain(const Run& run)
    : run_(run), model_(stored_model(run.analysis, {})), analysis_(stored_analysis(model_, run.analysis, {})) {}

double Chain::scalar(std::size_t point, std::string_view name, double otherwise) const {
  const std::span<const double> found = values(point, name);
  return found.empty() ? otherwise : found.front();
}

Gtr Chain::gtr(std::size_t point) const {
  Gtr gtr{};
  std::ranges::copy(values(point, "nucleotide_frequencies"), gtr.frequencies.begin());
  std::ranges::copy(values(point, "exchangeabilities"), gtr.exchangeabilities.begin());
  return gtr;
}

std::vector<double> Chain::by_site(std::size_t point, std::initializer_list<std::string_view> names) const {
  const std::vector<Variable>& list = run_.schema.state;
  const auto found = std::ranges::find_first_of(list, names, {}, &Variable::name);
  if (found == list.end()) return {};
  const SiteVariable variable(run_.schema, list, found - list.begin());
  std::vector<double> rows;
  for (std::size_t site = 0; site < sites(); ++site) {
    const std::span<const double> row = variable.row(run_.chains.front().states.at(point), site);
    rows.insert(rows.end(), row.begin(), row.end());
  }
  return rows;
}

std::vector<double> Chain::site_profiles(std::size_t point) const {
  std::vector<double> rows = by_site(point, {"profiles"});
  if (!rows.empty()) return rows;
  for (const Profile& given : analysis_.data.profiles) rows.insert(rows.end(), given.begin(), given.end());
  rows.resize(sites() * kAminoAcids, 1.0 / kAminoAcids);
  return rows;
}

std::vector<double> Chain::site_omega0(std::size_t point) const {
  std::vector<double> omegas = by_site(point, {"component_omega0", "site_omega0"});
  omegas.resize(sites(), 1);
  return omegas;
}

std::vector<double> Chain::site_omega(std::size_t point) const {
  std::vector<double> omegas = by_site(point, {is_flat() ? "site_omega" : "site_omega_star"});
  omegas.resize(sites(), scalar(point, "omega_star", 1));
  return omegas;
}

double mean_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double variance_of(std::span<const double> values) {
  const double mean = mean_of(values);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return squares / static_cast<double>(values.size());
}

void write_text(const std::string& path, std::string_view text, bool append) {
  std::ofstream file(path, append ? std::ios::app : std::ios::trunc);
  if (!(file << text << std::flush)) fail_to_write(path, errno);
}

void print_notices(const Notices& notices) {
  for (const std::string& notice : notices) fmt::print(stderr, "notice: {}\n", notice);
}

}  // namespace codonbayes::bayescode
