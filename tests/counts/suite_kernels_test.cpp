// Each kernel of the suite, instrumented, must still pass its family's checks, and stay within its buffers.

#include <set>

#include "tests/counts/counting.h"
#include "tests/families/small_rows.h"

namespace clgauge::test {
namespace {

// As a user's workload would hold it.
Program WithText(const Program& program) {
  const opencl::Source source = Context().SourceOf(program);
  return {.options = source.options, .files = {"joined.cl"}, .texts = {{"joined.cl", source.text}}};
}

// Only the launches and the buffers' sizes.
Workload ShapeOf(const Case& described) {
  Workload workload;
  for (const Buffer& buffer : described.AllBuffers()) {
    workload.problem.buffers.push_back({.name = buffer.name,
                                        .type = {.bytes = buffer.element_bytes},
                                        .count = buffer.count,
                                        .view = buffer.view});
  }
  for (const Launch* launch : described.method.Launches()) workload.procedure.steps.emplace_back(*launch);
  return workload;
}

// Gives the case the run's buffers and programs, and puts each instrumented launch with its tallies in place
// of the plain one.
void Adopt(const Workload& counted, Method& method) {
  const Method parts =
      CaseOf({.procedure = counted.procedure, .own_buffers = counted.own_buffers}, Context()).method;
  method.buffers.insert(method.buffers.end(), parts.buffers.begin(), parts.buffers.end());
  method.other_programs = parts.other_programs;
  auto next = parts.steps.begin();
  for (const Step& step : std::exchange(method.steps, {})) {
    method.steps.push_back(std::holds_alternative<Launch>(step) ? *next++ : step);
    while (next != parts.steps.end() && std::get<Launch>(*next).kernel == "tally")
      method.steps.push_back(*next++);
  }
  method.batch = 1;
  method.scope = Scope::kSteps;
}

class SuiteKernels : public testing::TestWithParam<const Family*> {
 protected:
  void Check(Case described) {
    const Program program = WithText(described.method.program);
    analysis::InstrumentedKernels kernels;
    for (const Launch* launch : described.method.Launches()) {
      if (!seen_.insert(launch->kernel).second) continue;
      kernels[{"", launch->kernel}] = Granted(front_end_.Instrument(program, launch->kernel));
    }
    if (kernels.empty()) return;
    const analysis::CountedRun run(ShapeOf(described), kernels, Context().device());
    Adopt(run.workload(), described.method);
    const analysis::Counts counts = VerifyAndRead(described, run);
    for (const analysis::KernelCounts& kernel : counts.kernels)
      EXPECT_GT(kernel.work_items, 0) << kernel.kernel;
    for (const analysis::OutOfBounds& stray : counts.out_of_bounds)
      ADD_FAILURE() << stray.site.text << " strays";
  }

 private:
  source::FrontEnd front_end_ = FrontEndFor(Context().device());
  std::set<std::string> seen_;
};

TEST_P(SuiteKernels, GiveTheSameResultInstrumented) {
  for (const auto type : {DeviceType::kCpu, DeviceType::kGpu}) {
    std::vector<PlannedRow> rows = TestRows(*GetParam());
    std::ranges::reverse(rows);  // the largest first, since each kernel runs only once
    for (const PlannedRow& row : rows) {
      SCOPED_TRACE(row.name);
      const std::optional<Case> described = DescribeIfSupported(row, Posing(Context().device(), type));
      if (described && !described->method.Launches().empty()) Check(*described);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Counts, SuiteKernels, testing::ValuesIn(EachFamily()),
                         [](const auto& info) { return info.param->name; });

}  // namespace
}  // namespace clgauge::test
