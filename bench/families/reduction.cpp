#include "reference/reduction.h"

#include <algorithm>
#include <functional>

#include "families/memory_bound.h"
#include "model/family.h"

namespace clgauge::families::reduction {
namespace {

constexpr std::size_t kSmallCount = 1 << 20;
constexpr std::size_t kPerItem = 32;
constexpr std::size_t kQuadsInFlight = 4;
constexpr std::uint32_t kEmptySlot = 0xffffffff;  // EMPTY in the kernel

// The trees take a CPU so long that the lessons come from the small size there.
DefaultPoints PointsFor(const Device& device) {
  const Points small = Grid({{"n", {kSmallCount}}});
  const Points large = Grid({{"n", {LargeCountAlone(device)}}});
  return device.is_cpu() ? DefaultPoints{small, large} : DefaultPoints{large, small};
}

// Odd numbers from -63 to 63. A float holds whole numbers up to ten standard deviations of the sum of even
// 2^31 of them. So the sum is exact in any order, and one lost addition fails the check.
constexpr auto kSmallOddNumbers = [](std::size_t /*index*/, std::uint64_t bits) {
  return 2 * static_cast<int>(bits >> 58) - 63;
};

Problem ProblemAt(const Point& at, const Device& /*device*/) {
  const std::size_t n = at.Size("n");
  const auto oracle = [](const Arrays& inputs) {
    const double sum = reference::reduction::Oracle(inputs.In<float>("values"));
    return std::vector{ExpectEach<float>("sum", [sum](std::size_t) { return Expected{sum}; })};
  };
  return {.buffers = {Input<float>("values", n, kSmallOddNumbers), Output<float>("sum", 1)},
          .oracle = oracle,
          .work = {.bytes = static_cast<double>(n * sizeof(float)), .traffic = Traffic::kRead}};
}

Program ProgramFor(std::size_t group) {
  return {Defines({{"GROUP", group}, {"PER_ITEM", kPerItem}, {"QUADS_IN_FLIGHT", kQuadsInFlight}})};
}

// Launches the kernel on the values, and then on its groups' sums, until one group is enough.
Method InRounds(const std::string& kernel, std::size_t group,
                const std::function<std::size_t(std::size_t count)>& groups_for, const Point& at,
                const Device& device) {
  Method method{.program = ProgramFor(GroupSize(device))};
  std::string from = "values";
  for (std::size_t count = at.Size("n"); from != "sum";) {
    const std::size_t groups = groups_for(count);
    const std::string to = groups == 1 ? "sum" : fmt::format("sums{}", method.steps.size());
    if (groups > 1) method.buffers.push_back(Scratch<float>(to, groups));
    method.steps.emplace_back(Launch{kernel, {groups * group}, {group}, {from, to, Int(count)}});
    from = to;
    count = groups;
  }
  return method;
}

Method OneItem(const Point& at, const Device& device) {
  return InRounds(
      "one_item", 1, [](std::size_t /*count*/) { return 1; }, at, device);
}

auto Tree(const std::string& kernel, std::size_t per_item) {
  return [=](const Point& at, const Device& device) {
    const std::size_t group = GroupSize(device);
    if (group * per_item == 1) throw Unsupported("a tree needs groups of two work-items or more");
    return InRounds(
        kernel, group, [=](std::size_t count) { return DivideUp(count, group * per_item); }, at, device);
  };
}

Method Tuned(const Point& at, const Device& device) {
  if (device.is_cpu()) return InRounds("in_lines", 1, std::bind_front(CpuItems, device), at, device);
  constexpr std::size_t kItemsPerMultiprocessor = 2048;  // the most that any holds at once
  const std::size_t n = at.Size("n");
  const std::size_t group = GroupSize(device, 1024, sizeof(float));
  const std::size_t groups = std::min(DivideUp(n, 4 * kQuadsInFlight * group),
                                      Multiprocessors(device) * kItemsPerMultiprocessor / group);
  const auto filled = [](const std::string& name, std::size_t count, std::uint32_t bits) {
    return InOut<std::uint32_t>(name, count, [bits](std::size_t, std::uint64_t) { return bits; });
  };
  return {.program = ProgramFor(group),
          .buffers = {filled("slots", groups, kEmptySlot), filled("finished", 1, 0)},
          .steps = {
              Launch{"in_quads", {groups * group}, {group}, {"values", "sum", Int(n), "slots", "finished"}}}};
}

Method Tbb(const Point& /*at*/, const Device& /*device*/) {
  return HostMethod([](const Arrays& buffers) {
    buffers.Out<float>("sum")[0] = reference::reduction::Tbb(buffers.In<float>("values"));
  });
}

bool IsSmall(const Point& at, const Device& /*device*/) { return at.Size("n") <= kSmallCount; }
bool IsSmallOrOnGpu(const Point& at, const Device& device) { return IsSmall(at, device) || !device.is_cpu(); }

}  // namespace

Family Describe() {
  return {
      .name = "reduction",
      .question = "How should many work-items add up one array?",
      .reading =
          "A sum reads each element once, so at best it equals stream's read, which is the ceiling. Times "
          "include the later launches that add up the groups' sums. A tree with one element for each "
          "work-item spends its time at barriers, however its addresses are arranged. The large gain comes "
          "from adding many elements in a register first.",
      .axes = {{.name = "n", .meaning = "floats to add up", .growth = 1, .test_values = {1, 3, 131, 9001}}},
      .points = PointsFor,
      .problem = ProblemAt,
      .variants = {{"one_item", "A single work-item runs the whole loop.", OneItem, {}, IsSmall},
                   {"modulo_tree",
                    "The textbook tree in local memory, which picks the work-items that add with %.",
                    Tree("modulo_tree", 1),
                    {},
                    IsSmallOrOnGpu},
                   {"folded_tree",
                    "A tree in which neighbouring work-items add, at neighbouring addresses.",
                    Tree("folded_tree", 1),
                    {},
                    IsSmallOrOnGpu},
                   {"many_per_item", "Each work-item adds 32 elements before the tree.",
                    Tree("many_per_item", kPerItem)},
                   {"tuned",
                    "On a GPU, 16-byte loads and one launch; on a CPU, whole cache lines and no tree.",
                    Tuned},
                   {"tbb", "Each thread sums four streams in vectors.", Tbb}},
      .techniques = {{.id = "fewer_barriers",
                      .advice = "add many elements in each work-item before the group meets at a barrier",
                      .cure = "many_per_item",
                      .slow = "folded_tree"}},
      .facts = {Versus("tuned", "one_item"), Versus("folded_tree", "modulo_tree"), Standing("tuned")},
  };
}

}  // namespace clgauge::families::reduction
