#include "model/selection.h"

#include <gmock/gmock.h>

namespace clgauge {
namespace {

using testing::ElementsAre;

std::vector<std::string> Planned(const Selection& selection) {
  const std::vector<Family> families{
      {.name = "f",
       .axes = {{.name = "n"}, {.name = "tile", .method_only = true}},
       .points =
           [](const Device&) {
             return DefaultPoints{Grid({{"n", {90}}, {"tile", {2}}}), Grid({{"n", {8}}, {"tile", {2}}})};
           },
       .variants = {
           {.name = "slow", .covers = [](const Point& at, const Device&) { return at.Size("n") < 10; }},
           {.name = "tbb", .ignored_axes = {"tile"}}}}};
  std::vector<std::string> names;
  for (const PlannedRow& row : PlanRows(families, {}, selection))
    names.push_back(row.name.substr(0, row.name.rfind('/')));
  return names;
}

TEST(Selection, GoesProblemByProblemWithTheBaselineFirst) {
  EXPECT_THAT(Planned({}), ElementsAre("f/tbb/n:8", "f/slow/n:8/tile:2", "f/tbb/n:90"));
  EXPECT_THAT(Planned({.filter = ".", .quick = true}), ElementsAre("f/tbb/n:90"));
  EXPECT_THAT(Planned({.filter = "-tbb"}), ElementsAre("f/slow/n:8/tile:2"));
}

TEST(Selection, RunsSlowVariantsAtTheSizesAskedFor) {
  EXPECT_THAT(Planned({.settings = {"n=500"}}), ElementsAre("f/tbb/n:500", "f/slow/n:500/tile:2"));
  EXPECT_THAT(Planned({.filter = "slow", .settings = {"tile=4,1"}}),
              ElementsAre("f/slow/n:8/tile:1", "f/slow/n:8/tile:4"));
}

}  // namespace
}  // namespace clgauge
