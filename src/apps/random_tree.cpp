#include "random_tree.hpp"

#include "codonbayes/blocks/birth_death.hpp"
#include "codonbayes/input/limits.hpp"
#include "codonbayes/input/load_parts.hpp"
#include "codonbayes/input/text_file.hpp"
#include "options/request.hpp"

namespace codonbayes {

std::vector<OptionSpec> with_random_tree_options(std::vector<OptionSpec> first) {
  first.insert(first.end(),
               {{"taxa", Kind::kWhole, "Draw a birth-death tree with this many tips, instead of TREE", 2, kMaxTaxa},
                {"height", Kind::kReal, "Its length from the root to each tip [0.5]", 1e-6, 1e9},
                {"birth", Kind::kReal, "Its rate of speciation, per age of the root [2]", 0, 100},
                {"death", Kind::kReal, "Its rate of extinction, per age of the root [1]", 0, 100},
                {"sampling", Kind::kReal, "The share of the living species that it has [1]", 1e-9, 1}});
  return first;
}

Dataset load_for_simulation(Request& request, std::uint64_t seed) {
  const Choices& choices = request.choices;
  InputFiles files = input_files(request);
  const auto sites = choices.get<long>("sites");
  if (!request.arguments.empty()) {
    for (const OptionSpec& option : with_random_tree_options({})) {
      if (!choices.has(option.name)) continue;
      throw InputError(choices.options.at(option.name).where, "this option is for a random tree, but a tree is given",
                       "leave out one of the two");
    }
    files.tree = request.arguments.front();
    return load_tree_alone(files, sites, request.notices);
  }

  const auto taxa = choices.get<long>("taxa");
  if (!taxa) throw InputError({"TREE"}, "no tree is given", "name its file, or draw a random one with --taxa N");
  const auto real = [&](const char* name, double otherwise) { return choices.get<double>(name).value_or(otherwise); };
  Stream stream = Randomness::for_random_tree(seed).stream();
  const Tree tree = draw_birth_death_tree({real("birth", 2), real("death", 1), real("sampling", 1)},
                                          static_cast<int>(*taxa), real("height", 0.5), stream);
  files.tree = "<random tree>";
  return load_tree_alone(files, sites, request.notices, [&](const std::filesystem::path& path) {
    return path == files.tree ? to_newick(tree) : read_text_file(path);
  });
}

}  // namespace codonbayes
