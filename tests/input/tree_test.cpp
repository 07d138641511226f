#include "codonbayes/input/newick.hpp"
#include "support.hpp"

namespace codonbayes {
namespace {

std::string read(const std::string& tree) { return Inputs{.tree = tree}.read("tree"); }
std::string tree_refusal(const std::string& tree) { return Inputs{.tree = tree}.refusal(); }

TEST(TreeFormats, AllGiveTheSameTree) {
  for (const char* text :
       {kNewick,
        "[&R] (('ant'[&x={1,2},y=\"(\"]:[&z]1e0,\"bee\":2[&&NHX:S=b])98:3[77],\n(cow : 4,dog:+5)94.6/98:6):0.0",
        " 4 1\n((1:1,2:2):3,(3:4,4:5):6);\n(notes, it's said\n", "((((ant:1,bee:2):3,(cow:4,dog:5):6)));",
        "((ant:1,bee:2)clade:3,(cow:4,dog:5)clade:6);", ">ant\nATG\n((ant:1,bee:2):3,(cow:4,dog:5):6);",
        "#NEXUS begin trees; translate 1 dog,2 'cow'; tree * 'a b'[&x=1]=[&R]((ant:1,bee:2):3,(2:4,1:5):6);end;",
        "#NEXUS\nbegin taxa; taxlabels dog cow bee ant; end; begin trees; tree t=((4:1,3:2):3,(2:4,1:5):6); end;"}) {
    EXPECT_EQ(read(text), "((ant:1,bee:2)N1:3,(cow:4,dog:5)N2:6)Root;") << text;
  }
}

TEST(TreeFormats, FaultsAreLocated) {
  EXPECT_THAT(tree_refusal("((ant,bee),\n(cow,dog);"), says("tree:2:10", "parenthesis still open"));
  EXPECT_THAT(tree_refusal("((ant,bee),cow),dog);"), says("tree:1:16", "parentheses"));
  EXPECT_THAT(tree_refusal("(ant:1 bee:1,cow,dog);"), says("comma", "bee"));
  EXPECT_THAT(tree_refusal("(ant:0.1x,bee:-1,cow:nan,dog,dog,);"),
              says("'0.1x'", "'bee' has the negative", "'nan'", "duplicate tip 'dog'", "no name"));
  EXPECT_THAT(tree_refusal("(ant,'bee,cow,dog);"), says("tree:1:6", "quote"));
  EXPECT_THAT(tree_refusal("(ant,bee[,cow,dog);"), says("tree:1:9", "comment"));
  EXPECT_THAT(tree_refusal("(ant,bee,cow,dog);\n(ant,cow,bee,dog);"), says("more than one tree"));
  EXPECT_THAT(tree_refusal(kFasta), says("no tree"));
  EXPECT_THAT(tree_refusal("(1,2,3,9);"), says("tip 9"));
}

TEST(TreeNames, TheNearestIsSuggested) {
  EXPECT_THAT(tree_refusal("(ant,bee,cow,elk,Dogs,yak);"), says("'dog' has no tip", "nearest name is 'Dogs'"));
}

TEST(TreeNames, ANumberIsAPositionOnlyIfNoNumberIsAName) {
  EXPECT_THAT((Inputs{">1\nATG\n>2\nATG\n>5\nATG\n", "(1,2,3);"}.refusal()), says("'5' has no tip"));
}

TEST(TreeNames, MadeNamesAvoidThoseInUse) {
  EXPECT_EQ(read("((ant,bee)N1,(cow,dog)Root)ant;"), "((ant,bee)N1,(cow,dog)Root)N2;");
}

TEST(TreeMarks, AllNotationsAgree) {
  for (const char* text :
       {"((ant,bee)#1,(cow#1,dog));", "((ant,bee) # 1,(cow #1,dog));", "((ant,bee)'#1',('cow #1',dog));",
        "((ant,bee){Foreground},(cow{foreground},dog{Background}));", "((ant#0,bee#0)$1,(cow$1,dog));"}) {
    EXPECT_EQ(read(text), "((ant,bee)N1#1,(cow#1,dog)N2)Root;") << text;
  }
}

TEST(TreeMarks, TheInnermostHolds) {
  EXPECT_EQ(read("(((ant,bee#3)$2,cow)$1,dog);"), "(((ant#2,bee#3)N2#2,cow#1)N1#1,dog)Root;");
  EXPECT_EQ(read("(ant{Reference},bee{Test},cow,dog);"), "(ant#2,bee#1,cow,dog)Root;");
  EXPECT_THAT(tree_refusal("(ant#1 #2,bee:1#x,cow,dog);"), says("two different marks", "'#x' is not a mark"));
}

TEST(TreeMarks, ASequencesNameIsNoMark) {
  EXPECT_EQ((Inputs{">run#7\nATG\n>b\nATG\n", "(run#7,b#7);"}.read("tree")), "('run#7',b#7)Root;");
}

TEST(Pruning, AddsLengthsAndKeepsMarks) {
  const Inputs inputs{.tree = "((((ant:1,elk:9)x:2#1,bee:1)y:1,((cow:1,dog:1)z:1,yak:9#2)w:4)top:5,fox:1);"};
  EXPECT_EQ(inputs.read("tree"), "((ant#1:3,bee:1)y:1,(cow:1,dog:1)z:5)top;");
  EXPECT_THAT(inputs.notices(), says("Pruned 3 tips", "elk, yak, fox", "removed 1 marked branch"));
  EXPECT_THAT(tree_refusal("((ant#2,elk)#1,bee,cow,dog);"), says("marks 2 and 1"));
}

TEST(Pruning, LeavesAnUnrootedTreeUnrooted) {
  EXPECT_EQ(read("((ant:1,bee:2):3,(cow:4,dog:5):6,elk:1);"), "(ant:1,bee:2,(cow:4,dog:5)N2:9)Root;");
}

TEST(BranchLengths, ArePositiveOrAllAbsent) {
  EXPECT_EQ(read("(ant:0,bee:1,cow:1,dog:1);"), "(ant:1e-08,bee:1,cow:1,dog:1)Root;");
  const Inputs partial{.tree = "(ant,bee:1,cow:1,dog:1);"};
  EXPECT_EQ(partial.read("tree"), "(ant,bee,cow,dog)Root;");
  EXPECT_THAT(partial.notices(), says("no length for 1 branch"));
}

TEST(ParseNewick, ChangesNothing) {
  const Tree tree = parse_newick("((b:0)95,'a x'#2);");
  EXPECT_EQ(tree, (Tree{{{-1}, {0, "95"}, {1, "b", 0.0, 0, 0}, {0, "a_x", {}, 2, 1}}}));
  EXPECT_THAT(refusal_of([] { std::ignore = parse_newick("(a:x,b);", "stored"); }), says("stored:1:4"));
}

}  // namespace
}  // namespace codonbayes
