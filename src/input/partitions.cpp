#include "partitions.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "codonbayes/data/text.hpp"
#include "names.hpp"
#include "words.hpp"

namespace codonbayes {
namespace {

constexpr int kNoOwner = -1;

/// How many positions the ranges are about.
std::size_t extent_of(const std::vector<WrittenRange>& ranges, RowLength columns) {
  std::size_t largest = 0;
  for (const WrittenRange& range : ranges)
    largest = std::max(largest, range.last == WrittenRange::kToTheEnd ? columns.letters : range.last);
  const std::size_t width = columns.letters >= 3 * columns.sites ? 3 : 1;
  for (const std::size_t extent : {columns.sites, columns.letters / width, width * columns.sites}) {
    if (largest <= extent) return extent;
  }
  return columns.letters;
}

/// For each position, its place in `partitions`.
std::vector<int> owners_of(Source& source, const std::vector<WrittenRange>& ranges, std::size_t extent,
                           std::vector<Partition>& partitions) {
  NameIndex known;
  std::vector<int> owners(extent, kNoOwner);
  for (const auto& [name, first, written_last, step, place] : ranges) {
    const auto [entry, is_new] = known.emplace(name, static_cast<int>(partitions.size()));
    if (is_new) {
      check_name(source, name, place);
      if (name.empty()) source.fail(place, "this partition has no name", "give it one");
      partitions.push_back({name, {}});
      source.fail_if_over(partitions.size(), kMaxPartitions, "partitions", place);
    }
    const std::size_t last = written_last == WrittenRange::kToTheEnd ? extent : written_last;
    if (first < 1 || first > last || last > extent || step < 1 || step > extent + 2) {
      source.fail(place,
                  fmt::format("{} runs from {} to {}{}, in an alignment of {} columns", shown(name), first, last,
                              step == 1 ? "" : fmt::format(" in steps of {}", step), extent),
                  "count the columns from 1, and check that the partitions are for this alignment");
    }
    for (std::size_t at = first - 1; at < last; at += step) {
      if (owners[at] != kNoOwner) {
        source.fail(
            place,
            fmt::format("column {} is in {} and again in {}", at + 1, shown(partitions[owners[at]].name), shown(name)),
            "put each column in one partition; in NEXUS, choose among the sets with a CHARPARTITION");
      }
      owners[at] = entry->second;
    }
  }
  return owners;
}

}  // namespace

std::vector<Partition> make_partitions(Source& source, const std::vector<WrittenRange>& ranges, RowLength columns) {
  std::vector<Partition> partitions;
  const std::vector<int> owners = owners_of(source, ranges, extent_of(ranges, columns), partitions);
  const std::size_t width = owners.size() >= 3 * columns.sites ? 3 : 1;
  const auto end = owners.begin() + static_cast<std::ptrdiff_t>(width * columns.sites);
  if (const auto gap = std::find(owners.begin(), end, kNoOwner); gap != end) {
    const auto next = std::find_if(gap, end, [](int owner) { return owner != kNoOwner; });
    source.fail({},
                fmt::format("no partition has the columns from {} to {}, of {}", gap - owners.begin() + 1,
                            next - owners.begin(), owners.size()),
                "put each column in a partition, or remove it from the alignment");
  }
  for (std::size_t at = 0; at < width * columns.sites; ++at) {
    if (at % width == 0) {
      partitions[owners[at]].sites.push_back(at / width);
    } else if (owners[at] != owners[at - 1]) {
      source.fail({},
                  fmt::format("codon {} is split between {} and {}", at / width + 1,
                              shown(partitions[owners[at - 1]].name), shown(partitions[owners[at]].name)),
                  "keep whole codons together, or choose a model of nucleotides");
    }
  }
  std::erase_if(partitions, [](const Partition& partition) { return partition.sites.empty(); });
  return partitions;
}

std::vector<WrittenRange> codon_position_ranges() {
  std::vector<WrittenRange> ranges;
  for (std::size_t position = 1; position <= 3; ++position)
    ranges.push_back({fmt::format("position{}", position), position, WrittenRange::kToTheEnd, 3});
  return ranges;
}

std::string partitions_text(const std::vector<Partition>& partitions) {
  std::string text = "partition\tfirst\tlast\tstep\n";
  for (const auto& [name, sites] : partitions) {
    for (std::size_t first = 0, last = 0; first < sites.size(); first = ++last) {
      const std::size_t step = first + 1 < sites.size() ? sites[first + 1] - sites[first] : 1;
      while (last + 1 < sites.size() && sites[last + 1] - sites[last] == step) ++last;
      text += fmt::format("{}\t{}\t{}\t{}\n", tsv_cell(name), sites[first] + 1, sites[last] + 1, step);
    }
  }
  return text;
}

}  // namespace codonbayes
