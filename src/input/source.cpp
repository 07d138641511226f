#include "source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "words.hpp"

namespace codonbayes {

Source::Source(std::string name, std::string text) : name_(std::move(name)), text_(std::move(text)) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  std::size_t kept = text_.find(kNoBreakSpace);
  if (kept == std::string::npos) return;
  for (std::string_view rest = std::string_view(text_).substr(kept); !rest.empty();) {
    const bool no_break = rest.starts_with(kNoBreakSpace);
    text_[kept++] = no_break ? ' ' : rest.front();
    rest.remove_prefix(no_break ? kNoBreakSpace.size() : 1);
  }
  text_.resize(kept);
}

Location Source::locate(std::string_view place) const {
  const std::less<const char*> precedes;
  if (precedes(place.data(), text_.data()) || precedes(text_.data() + text_.size(), place.data())) return {name_};
  const std::string_view before(text_.data(), place.data());
  const std::size_t line_start = before.rfind('\n') + 1;  // 0 on the first line.
  return {name_, static_cast<std::size_t>(std::ranges::count(before, '\n')) + 1, before.size() - line_start + 1};
}

void Source::fault(std::string_view place, std::string cause, std::string remedy) {
  if (is_full()) {
    ++unshown_;
  } else {
    faults_.push_back({locate(place), std::move(cause), std::move(remedy)});
  }
}

void Source::fail(std::string_view place, std::string cause, std::string remedy) {
  faults_.push_back({locate(place), std::move(cause), std::move(remedy)});
  throw InputError(faults());
}

void Source::fail_if_empty() {
  if (trim(text_).empty()) fail({}, "the file is empty", "check that the step which wrote it has finished");
}

void Source::fail_if_over(std::size_t count, std::size_t limit, std::string_view things, std::string_view place) {
  if (count <= limit) return;
  fail(place, fmt::format("there are more than {} {}, which is the limit", limit, things),
       "check that this is the file that you meant, or use a part of it");
}

void Source::throw_faults() const {
  if (!faults_.empty()) throw InputError(faults());
}

std::vector<Fault> Source::faults() const {
  std::vector<Fault> all = faults_;
  if (unshown_ > 0) {
    all.push_back(
        {locate({}), fmt::format("{} not shown", counted(unshown_, "more fault")), "correct those above first"});
  }
  return all;
}

}  // namespace codonbayes
