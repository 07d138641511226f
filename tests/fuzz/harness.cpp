#include "harness.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <set>

#include "codonbayes/input/describe.hpp"
#include "codonbayes/input/load.hpp"
#include "codonbayes/input/text_file.hpp"

namespace codonbayes::fuzz {
namespace {

void require(bool holds, const char* promise) {
  if (holds) return;
  std::fprintf(stderr, "broken promise: %s\n", promise);
  std::abort();
}

void check_promises(const Dataset& data) {
  const Tree& tree = data.tree;
  const std::vector<int> children = tree.child_counts();
  require(std::ranges::count(children, 1) == 0, "no node has one child");
  require(std::ranges::count(children, 0) == std::ssize(data.alignment.taxa), "there is a tip for each taxon");
  std::set<std::string> names = {""};
  for (int node = 0; node < tree.size(); ++node) {
    const Node& current = tree.nodes[node];
    require(names.insert(current.name).second, "each node has a name of its own");
    require(!tree.is_tip(node) || data.alignment.taxa.at(current.taxon) == current.name, "tips are their taxa");
    require(current.length.value_or(0) > 0 == (node > 0 && tree.has_lengths()), "all lengths are positive or absent");
  }
  for (const Profile& profile : data.profiles)
    require(std::ranges::all_of(profile, [](double p) { return p > 0 && p <= 1; }), "profiles are positive");
  for (const Calibration& bounds : data.calibrations) require(bounds.lower <= bounds.upper, "bounds are in order");

  std::size_t in_partitions = 0;
  for (const Partition& partition : data.partitions) in_partitions += partition.sites.size();
  require(data.partitions.empty() || in_partitions == data.alignment.sites, "the partitions hold each site");

  const AnalysisTexts texts = to_texts(data);
  const Dataset back = from_texts(texts);
  require(back.alignment == data.alignment && back.tree == tree && to_texts(back) == texts, "the texts give it back");
  require(!describe(data).empty(), "it can be described");
}

/// Loads a small valid analysis with one of its files replaced. The seeds use the same taxa.
void load_with(const std::string& part, const std::string& text, std::optional<Alphabet> alphabet = Alphabet::kCodon) {
  if (text.find('\0') != std::string::npos) return;  // read_text_file lets none through.
  std::map<std::string, std::string> texts = {{"alignment", ">a\nATGAAA\n>b\nATGAAG\n>c\nATG---\n"},
                                              {"tree", "(((a,b)x,d),(c,e)y);"}};
  texts[part] = text;
  const auto if_given = [&](const char* name) { return part == name ? name : ""; };
  const InputFiles files{.alignment = "alignment",
                         .tree = "tree",
                         .profiles = if_given("profiles"),
                         .traits = if_given("traits"),
                         .calibrations = if_given("calibrations"),
                         .partitions = if_given("partitions"),
                         .matrix = if_given("matrix"),
                         .alphabet = alphabet,
                         .mask_stops = text.size() % 2 == 0};
  Dataset data;
  try {
    Notices notices;
    data = load_dataset(files, notices, [&](const std::filesystem::path& path) { return texts.at(path.string()); });
  } catch (const InputError&) {
    return;
  }
  check_promises(data);
}

}  // namespace

// Each prefix selects its format.
void fasta(const std::string& text) { load_with("alignment", ";\n" + text); }
void phylip(const std::string& text) { load_with("alignment", "0" + text); }
void nexus(const std::string& text) { load_with("alignment", "#NEXUS\n" + text); }
void clustal(const std::string& text) { load_with("alignment", "CLUSTAL\n" + text); }
void newick(const std::string& text) { load_with("tree", text); }
void nexus_tree(const std::string& text) { load_with("tree", "#NEXUS\n" + text); }
void profiles(const std::string& text) { load_with("profiles", text); }
void traits(const std::string& text) { load_with("traits", text); }
void calibrations(const std::string& text) { load_with("calibrations", text); }
void residues(const std::string& text) { load_with("alignment", text, std::nullopt); }
void partitions(const std::string& text) {
  load_with("partitions", text, text.size() % 2 == 0 ? Alphabet::kCodon : Alphabet::kNucleotide);
}
void matrix(const std::string& text) { load_with("matrix", text); }

void text_file(const std::string& bytes) {
  const int file = memfd_create("fuzzed", 0);
  require(write(file, bytes.data(), bytes.size()) == std::ssize(bytes), "the input can be written");
  try {
    const std::string text = read_text_file("/proc/self/fd/" + std::to_string(file));
    require(text.find('\r') == std::string::npos && text.find('\0') == std::string::npos, "the text is plain");
    load_with("alignment", text);
  } catch (const InputError&) {
  }
  close(file);
}

}  // namespace codonbayes::fuzz
