// Whether a cause costs time depends on the device and its load. That it is suspected, on which line, and
// that its ablation takes it away, does not: the counts show all three.
#include <algorithm>
#include <functional>
#include <string>
#include <variant>
#include <vector>

#include <gmock/gmock.h>

#include "analysis/causes/cause.h"
#include "analysis/diagnose/limits.h"
#include "analysis/experiments/ablate.h"
#include "analysis/experiments/launches.h"
#include "analysis/experiments/rewrites.h"
#include "analysis/experiments/trials.h"
#include "counts/counts.h"
#include "support/text.h"
#include "tests/source/front_end.h"

namespace clgauge::analysis {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

struct Planted {
  std::string description;  // in cases/
  std::string size;
  std::string cause;
  std::string code;  // on the line where the time is lost
  DeviceType device = DeviceType::kGpu;
};

Worker& SharedWorker() {
  static Worker worker({.device = "cpu"}, test::ProgramPath());
  return worker;
}

std::vector<AccessCounts> AllAccesses(const Counts& counts) {
  std::vector<AccessCounts> all;
  for (const KernelCounts& kernel : counts.kernels) {
    for (const LineCounts& line : kernel.lines)
      all.insert(all.end(), line.accesses.begin(), line.accesses.end());
  }
  return all;
}

double AccessesIn(const Counts& counts) {
  double accesses = 0;
  for (const AccessCounts& access : AllAccesses(counts)) accesses += access.executions;
  return accesses;
}

AccessCounts BusiestAccess(const Counts& counts) {
  return std::ranges::max(AllAccesses(counts), {}, &AccessCounts::executions);
}

class PlantedCause : public testing::TestWithParam<Planted> {
 protected:
  void SetUp() override {
    Description description =
        ReadDescription(test::SourcePath() / "tests/analysis/cases" / (GetParam().description + ".toml"));
    description.Set({GetParam().size});
    workload = std::get<Workload>(
        worker.Resolve(description, description.AllPoints().front(), std::string(kFirstVariant)));
    device.type = GetParam().device;
  }

  Subject SubjectOf(const Workload& of, const Counts& counts) {
    return {of, device, LaunchesOf(of).front()->kernel, front_end, &counts};
  }

  Worker& worker = SharedWorker();
  Device device = worker.device();
  source::FrontEnd front_end = test::FrontEndFor(device);
  Workload workload;
};

TEST_P(PlantedCause, IsSuspectedOnItsLineAndTakenAway) {
  const Cause& cause = *std::ranges::find(Causes(), GetParam().cause, &Cause::id);
  const Counts counts = Count(worker, front_end, workload);
  const Subject subject = SubjectOf(workload, counts);
  Experiments experiments = cause.ExperimentsOn(subject);
  if (cause.id == "slow_operation")
    std::erase_if(experiments, [&](const Experiment& one) { return !Applies(one, subject); });
  ASSERT_THAT(experiments, Not(IsEmpty()));
  std::ranges::stable_sort(experiments, {},
                           [](const Experiment& one) { return one.effect == Effect::kGivesBound; });

  const Experiment& last = experiments.back();  // the ablation, if the cause has one
  Finding finding{.bound = 1000};
  cause.explain(subject, {.experiment = last}, finding);
  const source::Line place = finding.place ? *finding.place : last.apply(workload).line.value();
  EXPECT_THAT(Split(workload.procedure.program.texts.at(place.file), '\n').at(place.number - 1),
              HasSubstr(GetParam().code));
  if (last.effect != Effect::kGivesBound) return;

  const Workload ablated = last.apply(workload).workload;
  const Counts after = Count(worker, front_end, ablated);
  ASSERT_NE(after.Find(subject.kernel), nullptr) << after.omissions.at(0).reason;
  EXPECT_THAT(after.out_of_bounds, IsEmpty());
  double collisions = 1;
  double private_addresses = 1;
  for (const LineCounts& line : after.Find(subject.kernel)->lines) {
    for (const auto& [site, executions, pattern] : line.accesses) {
      if (site.use == source::Use::kAtomic) collisions = std::max(collisions, pattern.value().collisions);
      if (site.space == source::Space::kPrivate && pattern)
        private_addresses = std::max(private_addresses, pattern->addresses);
    }
  }
  // Atomics and private arrays are suspected wherever they stand.
  if (cause.id == "serial_section" || cause.id == "unfused") {
    EXPECT_LT(AccessesIn(after), 0.75 * AccessesIn(counts));
  } else if (cause.id == "slow_operation") {
    EXPECT_THAT(cause.ExperimentsOn(SubjectOf(ablated, after)),
                Not(testing::Contains(testing::Field(&Experiment::name, last.name))));
  } else if (cause.id == "reloads") {
    EXPECT_EQ(BusiestAccess(after).pattern.value().loop_stride, 0);
  } else if (cause.id == "atomic_contention") {
    EXPECT_LT(collisions, 1.5);
  } else if (cause.id == "private_array") {
    EXPECT_EQ(private_addresses, 1);
  } else {
    EXPECT_THAT(cause.ExperimentsOn(SubjectOf(ablated, after)), IsEmpty());
  }
}

TEST(Floors, AreMeasuredForEachPartThatAKernelUses) {
  const Pattern whole_warp{.lanes = 32, .used_bytes = 128};
  const KernelCounts counts{.buffers = {{"in", {.read_bytes = 1 << 20}}},
                            .lines = {{.accesses = {{{.space = source::Space::kGlobal}, 1e6, whole_warp},
                                                    {{.space = source::Space::kLocal}, 1e6, whole_warp}}}}};
  Device gpu = SharedWorker().device();
  gpu.type = DeviceType::kGpu;
  const Floors floors =
      MeasureFloors(std::bind_front(&Worker::Sample, &SharedWorker()), gpu, {.memory = 1e9}, counts, 1, true);
  EXPECT_GT(floors.cache, 0);
  EXPECT_GT(floors.local_memory, 0);
  EXPECT_GT(floors.launch, 0);
}

TEST(TooFewWorkItems, AreTimedAgainstCopiesOfTheLaunch) {
  const Workload workload{
      .procedure = {.program = test::ProgramOf("kernel void k() {}"), .steps = {Launch{"k", {512}, {64}}}}};
  const Device gpu{.type = DeviceType::kGpu, .compute_units = 64};
  source::FrontEnd front_end = test::FrontEndFor();
  const Counts counts;
  const Cause& cause = *std::ranges::find(Causes(), "too_few_work_items", &Cause::id);
  const Changed change = cause.ExperimentsOn({workload, gpu, "k", front_end, &counts}).back().apply(workload);
  EXPECT_GT(change.work, 1);
  EXPECT_EQ(Volume(LaunchesOf(change.workload).front()->global), 512 * change.work);
  EXPECT_FALSE(change.workload.keeps_result);
}

INSTANTIATE_TEST_SUITE_P(Kernels, PlantedCause,
                         testing::ValuesIn(std::vector<Planted>{
                             {"column_major", "n=128", "uncoalesced", "AT(sum, row, column)"},
                             {"row_sums", "n=256", "uncoalesced", "vload4"},
                             {"walking", "n=512", "uncoalesced", "*to++"},
                             {"ageing", "n=1024", "uncoalesced", "body->age"},
                             {"product", "n=64", "uncoalesced", "AT(b, k, column)", DeviceType::kCpu},
                             {"product", "n=64", "global_accumulator", "AT(b, k, column)"},
                             {"float_sum", "n=1024", "atomic_contention", "atomic_cmpxchg"},
                             {"compact", "n=1024", "atomic_contention", "atomic_add"},
                             {"waves", "n=256", "slow_operation", "tanh"},
                             {"flat_tile", "n=512", "bank_conflicts", "mine[k % 16]"},
                             {"modes", "n=128", "private_array", "votes[pixel % 256]++"},
                             {"by_kind", "n=1024", "divergence", "* factor"},
                             {"cubes", "n=128", "slow_operation", "CUBE(x) +"},
                             {"logistic", "n=128", "not_vectorised", "2.5f * value", DeviceType::kCpu},
                             {"group_maxima", "n=1024", "barriers", "barrier"},
                             {"group_counts", "n=1024", "serial_section", "for (int other"},
                             {"running_means", "n=1024", "reloads", "samples[i + k]"},
                             {"two_steps", "n=1024", "unfused", "squares[i] ="},
                             {"buckets", "n=1024", "slow_operation", "% sizes"},
                             {"suite_access", "n=16384", "uncoalesced", "out[i] = 2 * in[i] + 1"},
                             {"suite_layout", "n=1024", "uncoalesced", "particles[i].mass"},
                             {"suite_aliasing", "n=256", "global_accumulator", "out[i] +="},
                             {"suite_banks", "n=512", "bank_conflicts", "run[k * pitch]"},
                             {"suite_arrays", "n=256", "private_array", "+="},
                             {"suite_contention", "n=1024", "atomic_contention", "atomic_cmpxchg"},
                             {"suite_transpose", "n=128", "uncoalesced", "out[offset_of"},
                             {"suite_math", "n=256", "slow_operation", "FUNCTION(x)"},
                             {"suite_atomics", "n=1024", "atomic_contention", "atomic_inc"},
                             {"suite_spigot", "n=16", "not_vectorised", "terms[i]", DeviceType::kCpu},
                             {"suite_divergence", "n=1024", "divergence", "step < steps"}}),
                         [](const testing::TestParamInfo<Planted>& planted) {
                           return planted.param.description + '_' + planted.param.cause;
                         });

}  // namespace
}  // namespace clgauge::analysis
