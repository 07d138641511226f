#include "prior_only.hpp"

#include <algorithm>

#include "codonbayes/core/error.hpp"

namespace codonbayes {

bool is_prior_only(const Analysis& analysis) {
  const auto found = analysis.settings.find("prior-only");
  return found != analysis.settings.end() && std::get<bool>(found->second);
}

Option prior_only_option() {
  return {"prior-only", false, "sample the prior: use neither the sequences nor the values of traits"};
}

Analysis as_sampled(Analysis analysis) {
  if (!is_prior_only(analysis)) return analysis;
  Dataset& data = analysis.data;
  data.alignment = Alignment::all_missing(data.alignment.taxa, std::max<std::size_t>(1, data.profiles.size()));
  return analysis;
}

const Analysis& with_data(const Analysis& analysis) {
  if (is_prior_only(analysis)) throw InputError({"--prior-only"}, "this option is for runs only", "leave it out");
  return analysis;
}

}  // namespace codonbayes
