#include "source/ablations.h"

#include <string>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "analysis/experiments/ablate.h"
#include "tests/source/front_end.h"

namespace clgauge::analysis {
namespace {

// Coalesces `next[at]` in a kernel of one line with this body.
void Coalesce(const std::string& body) {
  source::FrontEnd front_end = test::FrontEndFor();
  const Workload workload{.procedure = {.program = test::ProgramOf(fmt::format(
                                            "kernel void k(global int* next, int at, int n) {{ {} }}", body)),
                                        .steps = {Launch{"k"}}}};
  Ablate(front_end, workload,
         source::RequestOf("k", source::Coalesce{.sites = {{{"next[at]", {"k.cl", 1}}, 1}},
                                                 .buffer_bytes = {{"next", 4096}}}));
}

TEST(Ablations, ChangeNoValueThatDecidesWhenALoopEnds) {
  for (const char* counted :
       {"for (int k = 0; k < n; ++k) at = next[at];", "while (n--) at = next[at];",
        "int k; for (k = 0; k < n; k = k + 2) at = next[at];", "do { at = next[at]; } while (0);"}) {
    EXPECT_NO_THROW(Coalesce(counted)) << counted;
  }
  for (const char* open :
       {"while (at >= 0) at = next[at];", "while (next[at] > 0) ++at;", "for (;;) if (next[at]) break;",
        "while (n > 0) { if (next[at]) ++n; else --n; }"}) {
    EXPECT_THAT([&] { Coalesce(open); }, testing::ThrowsMessage<Unsupported>(testing::HasSubstr("never end")))
        << open;
  }
}

// As when the guard against long launches tries an ablation on a few groups.
TEST(Ablations, CanBeAppliedToOneAnother) {
  source::FrontEnd front_end = test::FrontEndFor();
  Workload workload{.procedure = {.program = test::ProgramOf(
                                      "kernel void k(global int* out) { out[get_global_id(0)] = 1; }"),
                                  .steps = {Launch{"k"}}}};
  workload = Ablate(front_end, workload, source::RequestOf("k", source::UniformBranches{32})).workload;
  workload = Ablate(front_end, workload, source::RequestOf("k", source::SomeGroups{4})).workload;
  EXPECT_NO_THROW(FactsOf(front_end, workload, "k"));
}

}  // namespace
}  // namespace clgauge::analysis
