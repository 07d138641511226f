#include "site_files.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "codonbayes/diagnostics/convergence.hpp"

namespace codonbayes::bayescode {
namespace {

/// The values at all points: first of the mean over sites, then of each site.
std::vector<std::vector<double>> gene_and_sites(const Chain& chain, const Points& points, bool of_omega0) {
  std::vector<std::vector<double>> rows(1 + chain.sites());
  for (const std::size_t point : points) {
    const std::vector<double> sites = of_omega0 ? chain.site_omega0(point) : chain.site_omega(point);
    rows[0].push_back(mean_of(sites));
    for (std::size_t site = 0; site < sites.size(); ++site) rows[1 + site].push_back(sites[site]);
  }
  return rows;
}

std::string site_line(std::size_t row, const std::vector<double>& cells) {
  return fmt::format("{}\t{:.8g}\n", row == 0 ? "Mean" : std::to_string(row), fmt::join(cells, "\t"));
}

/// A class that is fixed at the threshold is not above it, however its value was rounded.
double share_above(const std::vector<double>& values, double threshold) {
  const auto is_above = [&](double value) { return value > threshold * (1 + 1e-12); };
  return static_cast<double>(std::ranges::count_if(values, is_above)) / static_cast<double>(values.size());
}

}  // namespace

std::string profiles_table(const Chain& chain, const Points& points) {
  std::vector<std::vector<double>> means(chain.sites(), std::vector<double>(kAminoAcids));
  for (const std::size_t point : points) {
    const std::vector<double> rows = chain.site_profiles(point);
    for (std::size_t place = 0; place < rows.size(); ++place)
      means[place / kAminoAcids][place % kAminoAcids] += rows[place] / static_cast<double>(points.size());
  }
  std::string text = fmt::format("site\t{}\n", fmt::join(kAminoAcidLetters, "\t"));
  for (std::size_t site = 0; site < means.size(); ++site) text += site_line(site + 1, means[site]);
  return text;
}

std::string interval_table(const Chain& chain, const Points& points, bool of_omega0, double tail) {
  const double lower = std::min(tail, 1 - tail);
  std::string text = fmt::format("site\tCI[{:f}]\t{}\tCI[{:f}]\n", lower, of_omega0 ? "ω₀" : "ω", 1 - lower);
  std::vector<std::vector<double>> rows = gene_and_sites(chain, points, of_omega0);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    std::vector<double>& values = rows[row];
    std::ranges::sort(values);
    text += site_line(row, {quantile_of_sorted(values, lower), mean_of(values), quantile_of_sorted(values, 1 - lower)});
  }
  return text;
}

std::string adaptation_table(const Chain& chain, const Chain& flat, const Points& points) {
  const std::vector<std::vector<double>> omega = gene_and_sites(flat, points, /*of_omega0=*/false);
  const std::vector<std::vector<double>> omega0 = gene_and_sites(chain, points, /*of_omega0=*/true);
  std::string text = "site\tω\tω₀\tωᴬ=ω-ω₀\tp(ωᴬ>0)\n";
  std::vector<double> excess(points.size());
  for (std::size_t row = 0; row < omega.size(); ++row) {
    std::ranges::transform(omega[row], omega0[row], excess.begin(), std::minus());
    text += site_line(row, {mean_of(omega[row]), mean_of(omega0[row]), mean_of(excess), share_above(excess, 0)});
  }
  return text;
}

std::string threshold_table(const Chain& chain, const Points& points, double threshold, const std::string& written) {
  std::string text = (chain.is_flat() ? "site\tω\tp(ω>" : "site\tω*\tp(ω⁎>") + written + ")\n";
  const std::vector<std::vector<double>> rows = gene_and_sites(chain, points, /*of_omega0=*/false);
  for (std::size_t row = 1; row < rows.size(); ++row)
    text += site_line(row, {mean_of(rows[row]), share_above(rows[row], threshold)});
  return text;
}

std::string mutation_table(const Chain& chain, const Points& points) {
  NucleotideMatrix sums{};
  for (const std::size_t point : points)
    std::ranges::transform(sums, chain.gtr(point).rates(), sums.begin(), std::plus());
  std::string text = "Name\tRate\n";
  for (int from = 0; from < kNucleotides; ++from) {
    for (int to = 0; to < kNucleotides; ++to) {
      if (from == to) continue;
      text += fmt::format("q_{}_{}\t{:.8g}\n", kNucleotideLetters[from], kNucleotideLetters[to],
                          sums[kNucleotides * from + to] / static_cast<double>(points.size()));
    }
  }
  return text;
}

}  // namespace codonbayes::bayescode
