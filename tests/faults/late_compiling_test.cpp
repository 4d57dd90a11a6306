#include <cstdlib>
#include <string>
#include <variant>

#include <gtest/gtest.h>

#include "runner/client.h"
#include "support/files.h"
#include "tests/common/program.h"

namespace clgauge::test {
namespace {

// What a worker makes of two launches when the driver spends 2 s between them, the first time.
double SecondsWithLateCompiling() {
  setenv("LD_PRELOAD", CLGAUGE_FAULTY_DRIVER, 1);
  setenv("CLGAUGE_FAULT", "compiles_at_first_launch", 1);
  setenv("CLGAUGE_FAULT_KERNEL", "second", 1);
  const ScratchDirectory scratch;
  ReplaceFile(scratch.path() / "k.cl",
              "kernel void first(global int* a) { *a = 1; }\nkernel void second(global int* a) { ++*a; }");
  ReplaceFile(scratch.path() / "k.toml",
              "source = 'k.cl'\nbuffers.a.count = 1\n"
              "run = [{ kernel = 'first', global = 1 }, { kernel = 'second', global = 1 }]");
  const Description description = ReadDescription(scratch.path() / "k.toml");
  Worker worker({.device = "cpu"}, ProgramPath());
  const auto workload = std::get<Workload>(
      worker.Resolve(description, description.AllPoints().front(), std::string(kFirstVariant)));
  return worker.Sample({workload}, {.give_up_seconds = 1}).front().Typical().seconds;
}

// In a process of its own, whose environment no other test shares.
TEST(Driver, ThatCompilesAtAFirstLaunchMakesNoCandidateHopeless) {
  EXPECT_EXIT(std::_Exit(SecondsWithLateCompiling() < 1 ? 0 : 1), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace clgauge::test
