#include "analysis/causes/all.h"
#include "analysis/causes/signs.h"
#include "analysis/experiments/rewrites.h"

namespace clgauge::analysis::causes::linear_search {
namespace {

Experiments Propose(const Subject& subject) {
  constexpr double kLongWalk = 16;
  return PassesOf(subject) >= kLongWalk ? SearchByHalves(subject) : Experiments();
}

void Explain(const Subject& /*subject*/, const Trial& /*proof*/, Finding& finding) {
  finding.seen =
      "This loop walks a sorted table until a comparison holds, and so reads half of it on average.";
  finding.advice = "Search by halves.";
  finding.example =
      "int low = 0, high = count;\nwhile (low < high) {\n  int middle = low + (high - low) / 2;\n"
      "  if (table[middle] < key) low = middle + 1; else high = middle;\n}";
}

}  // namespace

Cause Describe() {
  return {.id = "linear_search",
          .title = "A linear search of a sorted table",
          .symptom = "it searches a sorted table from the start",
          .cure = "Search by halves.",
          .cures = SearchByHalves,
          .proofs = Propose,
          .explain = Explain};
}

}  // namespace clgauge::analysis::causes::linear_search
