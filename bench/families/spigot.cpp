#include "reference/spigot.h"

#include <algorithm>

#include "families/launch_shapes.h"
#include "families/reals.h"
#include "model/family.h"

namespace clgauge::families::spigot {
namespace {

using std::int32_t;

constexpr std::size_t kLength = 2801;
constexpr std::size_t kArrayBytes = kLength * sizeof(int32_t);
constexpr std::size_t kChains = 4;

// Each gives four digits. A simulator would take seconds for one work-item's 800.
std::size_t Passes(const Device& device) { return device.is_simulator ? 3 : 200; }

DefaultPoints PointsFor(const Device& device) {
  if (device.is_cpu()) return {.key = Grid({{"items", {64}}}), .further = Grid({{"items", {1, 8}}})};
  return {.key = Grid({{"items", {1}}}), .further = Grid({{"items", {32, 1024, 16384}}})};
}

Problem ProblemAt(const Point& at, const Device& device) {
  const std::size_t items = at.Size("items");
  const std::size_t passes = Passes(device);
  const auto first = [](std::size_t /*item*/, std::uint64_t /*bits*/) {
    return reference::spigot::kFirstTerm;
  };
  const auto oracle = [passes](const Arrays& /*inputs*/) {
    return std::vector{ExpectEach<int32_t>("digits", [pi = reference::spigot::Oracle(passes)](std::size_t i) {
      return Expected{static_cast<double>(pi[i % pi.size()])};
    })};
  };
  return {.buffers = {Input<int32_t>("first", items, first), Output<int32_t>("digits", items * passes)},
          .oracle = oracle,
          .work = {.items = static_cast<double>(items), .item_name = "runs"}};
}

bool UsesVectors(const Device& device) { return device.is_cpu() && device.has_fp64; }

// A stage of the pipeline owns as many terms as one pass leaves behind, or a multiple if groups are too
// small.
std::size_t PassesPerStage(const Device& device) { return DivideUp(Passes(device), device.max_group_size); }
std::size_t Stages(const Device& device) { return DivideUp(Passes(device), PassesPerStage(device)); }

Program ProgramFor(const Device& device) {
  if (UsesVectors(device)) {
    return {RealsOptions<double>(device, VectorWidth<double>(device)) + Defines({{"CHAINS", kChains}})};
  }
  return {Defines(
      {{"STAGES", Stages(device)}, {"PLACES", PassesPerStage(device) * reference::spigot::kTermsPerPass}})};
}

Launch LaunchOf(const std::string& kernel, std::size_t group, const Point& at, const Device& device) {
  const std::size_t items = at.Size("items");
  return Cover(kernel, {items}, {group}, {"first", "digits", Int(items), Int(Passes(device))});
}

// A CPU gives each group to one core, and so needs many small ones.
std::size_t WantedGroup(const Device& device) { return device.is_cpu() ? 1 : 64; }

Method InPrivate(const Point& at, const Device& device) {
  return {.program = ProgramFor(device),
          .steps = {LaunchOf("in_private", GroupSize(device, WantedGroup(device)), at, device)}};
}

Method InLocal(const Point& at, const Device& device) {
  const std::size_t group = GroupSize(device, WantedGroup(device), kArrayBytes);
  Launch launch = LaunchOf("in_local", group, at, device);
  launch.arguments.emplace_back(LocalMemory{group * kArrayBytes});
  return {.program = ProgramFor(device), .steps = {launch}};
}

Method Tuned(const Point& at, const Device& device) {
  const std::size_t items = at.Size("items");
  const Scalar passes = Int(Passes(device));
  if (!UsesVectors(device)) {
    const std::size_t stages = Stages(device);
    return {.program = ProgramFor(device),
            .steps = {Launch{"in_pipeline", {items * stages}, {stages}, {"first", "digits", passes}}}};
  }
  const std::size_t runs = kChains * VectorWidth<double>(device);
  const std::size_t work_items = std::min(DivideUp(items, runs), device.compute_units);
  return {
      .program = ProgramFor(device),
      .buffers = {Scratch<double>("tables", work_items * kLength * runs)},
      .steps = {Launch{"in_vectors", {work_items}, {1}, {"first", "digits", Int(items), passes, "tables"}}}};
}

Method Tbb(const Point& /*at*/, const Device& /*device*/) {
  return HostMethod([](const Arrays& buffers) {
    reference::spigot::Tbb(buffers.In<int32_t>("first"), buffers.Out<int32_t>("digits"));
  });
}

std::optional<Fact> OneWorkItem(const Readings& readings) {
  const auto pair = readings.Pair("private", "tbb", {{"items", 1}});
  if (!pair) return std::nullopt;
  return Fact{"one_work_item",
              "One work-item takes {seconds}, which is {speedup} one CPU thread.",
              {{"seconds", Figure::Seconds(pair->first.seconds)},
               {"speedup", Figure::Speedup(pair->first, pair->second)}}};
}

}  // namespace

Family Describe() {
  return {
      .name = "spigot",
      .question = "How fast is a serial program as a kernel, and what makes it faster?",
      .reading =
          "A run computes 800 digits of pi in an int[2801], in 281,400 steps that each wait for the one "
          "before. private and local give each run to one work-item, so their time stays level until there "
          "are enough runs to fill the device. The usual advice, to move the array to local memory, gains "
          "little. On a GPU the cure is to find the work inside one run that can be done at once. tbb, and "
          "tuned on a CPU, keep each run serial, and do several side by side.",
      .axes = {{.name = "items",
                .meaning = "runs, each of which computes all of the digits",
                .most = 1 << 22,
                .growth = 1,
                .test_values = {1, 3, 67}}},
      .points = PointsFor,
      .problem = ProblemAt,
      .variants =
          {{"private", "The array is a variable of the kernel.", InPrivate},
           {"local", "The array is in local memory, in groups small enough for that.", InLocal},
           {"tuned",
            "On a GPU, a group runs the passes as a pipeline; on a CPU, each lane of a vector does one run.",
            Tuned},
           {"tbb", "Each lane of each thread's vectors does one run.", Tbb}},
      .techniques = {{.id = "many_work_items",
                      .advice = "spread a long serial computation over many work-items",
                      .cure = "tuned",
                      .slow = "private",
                      .where = {{"items", 1}},
                      .on = Devices::kGpus},
                     {.id = "vectors",
                      .advice = "give each work-item several runs, one in each lane of a vector type",
                      .cure = "tuned",
                      .slow = "private",
                      .on = Devices::kCpus}},
      .facts = {OneWorkItem, Versus("local", "private", {{"items", 1}}), Standing("tuned")},
  };
}

}  // namespace clgauge::families::spigot
