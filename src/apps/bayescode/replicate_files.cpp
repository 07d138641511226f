#include "replicate_files.hpp"

#include <fmt/core.h>

#include "codonbayes/data/text.hpp"
#include "codonbayes/summary/predictions.hpp"

namespace codonbayes::bayescode {

void write_replicates(const Chain& chain, const Points& points, const std::filesystem::path& name) {
  const Alignment& data = chain.analysis().data.alignment;
  const std::unique_ptr<Predictor> predictor = chain.model().make_predictor(chain.analysis());
  const std::string start = name.parent_path() / ("ppred_" + name.filename().string());
  for (std::size_t index = 0; index < points.size(); ++index) {
    const Alignment replicate = replicate_alignment(*predictor, chain.state(points[index]), data);
    std::string text = fmt::format("{}\t{}\n", data.taxa.size(), 3 * data.sites);
    for (std::size_t taxon = 0; taxon < data.taxa.size(); ++taxon) {
      text += with_underscores(data.taxa[taxon]) + '\t';
      for (std::size_t site = 0; site < data.sites; ++site)
        text += replicate.at(taxon, site) == kMissing ? "---" : codon_letters(replicate.at(taxon, site));
      text += '\n';
    }
    write_text(fmt::format("{}_{}.ali", start, index), text);
  }
  fmt::print(stderr, "Wrote {0}_0.ali to {0}_{1}.ali\n", start, points.size() - 1);
}

}  // namespace codonbayes::bayescode
