// Lets one work-group in so many run, so that a launch keeps its sizes and takes a part of its time.
// The last runs too, since accesses out of bounds are mostly there.
#include <fmt/format.h>

#include "source/ablations/parts.h"

namespace clgauge::source {
namespace {

void SkipGroups(Rewriting& rewriting, const SomeGroups& some) {
  Define(rewriting);
  const std::string last = "get_num_groups(0) * get_num_groups(1) * get_num_groups(2) - 1";
  RunFirst(rewriting,
           fmt::format("if (clgauge_group() % {}u != 0 && clgauge_group() != {}) return;", some.every, last));
}

const Registration kSomeGroups(SkipGroups);

}  // namespace
}  // namespace clgauge::source
