// Lets one work-group in "every" run, so that a launch keeps its sizes and takes a part of its time.
// The last runs too, since accesses out of bounds are mostly there.
#include <fmt/format.h>

#include "source/ablations/parts.h"

namespace clgauge::source {
namespace {

void SomeGroups(Rewriting& rewriting) {
  Define(rewriting);
  const std::string last = "get_num_groups(0) * get_num_groups(1) * get_num_groups(2) - 1";
  RunFirst(rewriting, fmt::format("if (clgauge_group() % {}u != 0 && clgauge_group() != {}) return;",
                                  rewriting.Number("every"), last));
}

const Registration kSomeGroups("some_groups", SomeGroups);

}  // namespace
}  // namespace clgauge::source
