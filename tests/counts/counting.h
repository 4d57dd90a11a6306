#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "counts/counted_run.h"
#include "description/case_of.h"
#include "description/resolve.h"
#include "execute/prepared_case.h"
#include "tests/source/front_end.h"

namespace clgauge::test {

inline DeviceContext& Context() {
  static DeviceContext context("");
  return context;
}

inline analysis::Counts VerifyAndRead(const Case& described, const analysis::CountedRun& run) {
  Instance instance(described.problem);
  PreparedCase prepared(Context(), described, instance);
  prepared.Run();
  prepared.Verify();
  std::map<std::string, std::vector<std::byte>> buffers;
  for (const std::string& name : run.BuffersToRead()) {
    const HostArray contents = prepared.Read(name);
    buffers[name].assign(contents.bytes().begin(), contents.bytes().end());
  }
  return run.Read(buffers);
}

// Counts in this process. The instrumented run must pass the description's checks.
inline analysis::Counts CountsOf(const std::string& kernels, const std::string& description) {
  const ScratchDirectory folder;
  ReplaceFile(folder.path() / "k.cl", kernels);
  ReplaceFile(folder.path() / "k.toml", "source = 'k.cl'\n" + description);
  const Workload plain = Resolve(ReadDescription(folder.path() / "k.toml"), {}, "opencl", Context());
  source::FrontEnd front_end = FrontEndFor(Context().device());
  analysis::InstrumentedKernels instrumented;
  for (const source::KernelFacts& kernel : Granted(front_end.Kernels(plain.procedure.program))) {
    const auto& added = instrumented[{"", kernel.name}] =
        Granted(front_end.Instrument(plain.procedure.program, kernel.name));
    EXPECT_TRUE(added.left_out.empty()) << added.left_out[0].text;
  }
  Device gpu = Context().device();
  gpu.segment_bytes = 32;
  const analysis::CountedRun run(plain, instrumented, gpu);
  Workload checked = run.workload();
  checked.keeps_result = !plain.problem.checks.empty();
  return VerifyAndRead(CaseOf(checked, Context()), run);
}

inline analysis::LineCounts LineOf(const analysis::KernelCounts& kernel, std::size_t number) {
  const auto found =
      std::ranges::find(kernel.lines, source::Line{"k.cl", number}, &analysis::LineCounts::line);
  if (found == kernel.lines.end()) throw Error("line {} has no counts", number);
  return *found;
}

// Of the line's first access.
inline analysis::Pattern PatternAt(const analysis::KernelCounts& kernel, std::size_t number) {
  return LineOf(kernel, number).accesses.at(0).pattern.value();
}

}  // namespace clgauge::test
