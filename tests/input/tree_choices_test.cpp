#include <fmt/format.h>

#include <random>

#include "support.hpp"

namespace codonbayes {
namespace {

std::string rooted(const std::string& tree, std::vector<std::string> outgroup) {
  return Inputs{.tree = tree, .outgroup = std::move(outgroup)}.read("tree");
}

TEST(Outgroup, SplitsItsStemAndKeepsNamesMarksAndLengths) {
  const std::string unrooted = "(ant:1,bee#2:2,(cow:4,dog:5)x#1:6)y;";
  EXPECT_EQ(rooted(unrooted, {"cow"}), "(cow:2,(dog:5,(ant:1,bee#2:2)y#1:6)x:2)Root;");
  EXPECT_EQ(rooted(unrooted, {"bee", "ant"}), "((cow:4,dog:5)x#1:3,(ant:1,bee#2:2)y#1:3)Root;");
  EXPECT_EQ(rooted("((ant,bee,(cow,dog)x)Root);", {"ant"}), "(ant,(bee,(cow,dog)x)N1)Root;");
}

TEST(Outgroup, MovesARootOnlyIfItIsOnAnotherBranch) {
  EXPECT_EQ(rooted(kNewick, {"cow", "dog"}), Inputs{}.read("tree"));
  EXPECT_EQ(rooted("((ant:1,bee:2)x:3,(cow:4,dog:5)y:6)z;", {"ant"}), "(ant:0.5,(bee:2,(cow:4,dog:5)y:9)x:0.5)Root;");
}

TEST(Outgroup, MayLackSequencesAndPassOverTipsThatDo) {
  EXPECT_EQ(rooted("(ant,bee,(out,(cow,dog)x)y)z;", {"out"}), "((cow,dog)x,(ant,bee)z)y;");
  EXPECT_EQ(rooted("(((ant,spare)w,bee)x,cow,dog)y;", {"ant", "bee"}), "((ant,bee)x,(cow,dog)y)Root;");
}

TEST(Outgroup, IsRefusedWithTheNamesAtFault) {
  const auto refusal = [](std::vector<std::string> outgroup) {
    return Inputs{.outgroup = std::move(outgroup)}.refusal();
  };
  EXPECT_THAT(refusal({"ant", "cow"}), says("--outgroup: error", "just ant, cow", "also has dog"));
  EXPECT_THAT(refusal({"ant", "cwo"}), says("'cwo' is not a tip", "'cow'"));
  EXPECT_THAT(refusal({"ant", "bee", "cow", "dog"}), says("no taxon for the ingroup"));
}

TEST(Outgroup, RootsTheTreeBeforeCalibrationsFindTheirNodes) {
  const Dataset data =
      Inputs{.calibrations = "Taxon1,Taxon2,Lower,Upper\nbee,dog,1,2\nant,bee,3,4\n", .outgroup = {"ant"}}.load();
  EXPECT_THAT(data.calibrations, testing::ElementsAre(Calibration{0, 3, 4}, Calibration{2, 1, 2}));
}

/// For each pair of taxa, the length of the path between them.
std::map<std::pair<int, int>, double> distances(const Tree& tree) {
  std::vector<double> depth(tree.nodes.size());
  for (int node = 1; node < tree.size(); ++node)
    depth[node] = depth[tree.nodes[node].parent] + tree.nodes[node].length.value_or(0);
  std::map<std::pair<int, int>, double> result;
  for (int a = 0; a < tree.size(); ++a) {
    for (int b = 0; b < tree.size(); ++b) {
      if (!tree.is_tip(a) || !tree.is_tip(b)) continue;
      result[{tree.nodes[a].taxon, tree.nodes[b].taxon}] = depth[a] + depth[b] - 2 * depth[common_ancestor(tree, a, b)];
    }
  }
  return result;
}

TEST(Outgroup, AnySideOfAnyBranchOfRandomTreesKeepsAllPathLengths) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 30; ++trial) {
    Inputs inputs{"", ""};
    std::vector<std::string> parts;
    for (int taxon = 0; taxon < 9; ++taxon) {
      parts.push_back(fmt::format("t{}", taxon));
      inputs.alignment += fmt::format(">t{}\nATG\n", taxon);
    }
    while (parts.size() > 1) {
      std::ranges::shuffle(parts, random);
      std::vector<std::string> children(std::min<std::size_t>(parts.size(), 2 + random() % 2));
      for (auto& child : children) {
        child = fmt::format("{}:{}", parts.back(), 1 + random() % 50);
        parts.pop_back();
      }
      parts.push_back(fmt::format("({})", fmt::join(children, ",")));
    }
    inputs.tree = parts.front();
    const Tree before = inputs.load().tree;
    for (int stem = 1; stem < before.size(); ++stem) {
      std::array<std::vector<std::string>, 2> sides;
      for (int node = 0; node < before.size(); ++node) {
        if (before.is_tip(node))
          sides.at(common_ancestor(before, stem, node) == stem ? 1 : 0).push_back(before.nodes[node].name);
      }
      inputs.outgroup = sides.at(random() % 2);
      const Tree after = inputs.load().tree;
      ASSERT_EQ(after.child_counts()[0], 2) << inputs.tree;
      ASSERT_EQ(distances(after), distances(before)) << inputs.tree;
      std::vector<std::string> first_side;
      for (int node = 1; node < after.subtree_ends()[1]; ++node) {
        if (after.is_tip(node)) first_side.push_back(after.nodes[node].name);
      }
      ASSERT_THAT(first_side, testing::AnyOf(testing::UnorderedElementsAreArray(sides[0]),
                                             testing::UnorderedElementsAreArray(sides[1])));
    }
  }
}

Inputs marked(const std::string& tree, std::vector<Foreground> foregrounds) {
  return {.tree = tree, .foregrounds = std::move(foregrounds)};
}

constexpr const char* kLadder = "(((ant,bee)x,cow)y,dog)z;";

TEST(Foreground, MarksAStemOrACladeAfterTheTreesOwnClasses) {
  EXPECT_EQ(marked(kLadder, {{{"ant", "cow"}}, {{"dog"}}}).read("tree"), "(((ant,bee)x,cow)y#1,dog#2)z;");
  EXPECT_EQ(marked("(((ant#2,bee)x,cow)y,dog)z;", {{{"bee", "cow"}, true}}).read("tree"),
            "(((ant#2,bee#3)x#3,cow#3)y#3,dog)z;");
}

TEST(Foreground, TheNearerOfTwoCladesWinsInEitherOrder) {
  const Foreground inner{{"ant", "bee"}, true};
  const Foreground outer{{"ant", "cow"}, true};
  EXPECT_EQ(marked(kLadder, {inner, outer}).read("tree"), "(((ant#1,bee#1)x#1,cow#2)y#2,dog)z;");
  EXPECT_EQ(marked(kLadder, {outer, inner}).read("tree"), "(((ant#2,bee#2)x#2,cow#1)y#1,dog)z;");
}

TEST(Foreground, IsFoundInTheTreeAsTheOutgroupRootsIt) {
  Inputs inputs = marked("((ant,bee)x,(cow,dog)y);", {{{"cow", "dog"}}, {{"bee", "dog"}}});
  inputs.outgroup = {"ant"};
  EXPECT_EQ(inputs.read("tree"), "(ant,(bee,(cow,dog)y#1)x#2)Root;");
  EXPECT_EQ(inputs.notices(), "Rooted the tree in the middle of the branch to ant.\n");
}

TEST(Foreground, IsRefusedUnlessItGivesABranchOfItsOwn) {
  EXPECT_THAT(marked(kLadder, {{{"ant", "dog"}, true}}).refusal(), says("--foreground-clade: error", "is the root"));
  EXPECT_THAT(marked(kLadder, {{{"Ant"}}}).refusal(), says("--foreground: error", "nearest name is 'ant'"));
  EXPECT_THAT(marked(kLadder, {{{"ant", "cow"}}, {{"bee", "cow"}}}).refusal(), says("bee, cow is in class 1"));
  EXPECT_THAT(marked("(ant,bee,cow,dog,elk);", {{{"elk"}}}).refusal(), says("elk is lost"));
  EXPECT_THAT(marked("(ant#1000,bee,cow,dog);", {{{"bee"}}}).refusal(), says("limit of 1000"));
}

TEST(Calibrations, ThatLeaveANodeNoRoomAreRefused) {
  const auto refusal = [](const std::string& rows) {
    return Inputs{.calibrations = "Taxon1,Taxon2,Lower,Upper\n" + rows}.refusal();
  };
  EXPECT_THAT(refusal("ant,bee,5,5\n"), says("calibrations:2:", "both bounds", "'ant' and 'bee'"));
  EXPECT_THAT(refusal("ant,bee,1,5\nbee,ant,5,9\n"), says("calibrations:3:", "line 2", "the same node"));
  EXPECT_THAT(refusal("ant,bee,5,9\nant,dog,1,5\n"), says("calibrations:2:", "line 3", "'ant' and 'dog'"));
}

}  // namespace
}  // namespace codonbayes
