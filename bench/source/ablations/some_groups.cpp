// Lets one work-group in "every" run, so that a launch keeps its sizes and takes a part of its time.
#include <fmt/format.h>

#include "source/ablations/parts.h"

namespace clgauge::source {
namespace {

void SomeGroups(Rewriting& rewriting) {
  Define(rewriting);
  RunFirst(rewriting, fmt::format("if (clgauge_group() % {}u != 0) return;", rewriting.Number("every")));
}

const Registration kSomeGroups("some_groups", SomeGroups);

}  // namespace
}  // namespace clgauge::source
