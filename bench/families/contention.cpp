#include "reference/contention.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "families/memory_bound.h"
#include "model/family.h"

namespace clgauge::families::contention {
namespace {

// The values are whole numbers from 1 to this, and few enough that floats hold every sum exactly, in any
// order. So one lost addition fails the check.
constexpr std::size_t kLargestValue = 4;
constexpr std::size_t kMostValues = (1 << 24) / kLargestValue;

// Each float add that succeeds makes all others in flight start again, and a GPU has thousands in flight.
constexpr std::size_t kFloatValuesOnGpu = 1 << 13;

DefaultPoints PointsFor(const Device& device) {
  Sweep n{"n", {kFloatValuesOnGpu, kMostValues}};
  if (device.is_cpu()) n.values = {1 << 20};
  return {.key = Grid({n, {"slots", {1}}}), .further = Grid({n, {"slots", {64, 4096}}})};
}

bool FloatsFinish(const Point& at, const Device& device) {
  return device.is_cpu() || at.Size("n") <= kFloatValuesOnGpu;
}

template <typename T>
Buffer Totals(const std::string& name, std::size_t slots) {
  return InOut<T>(name, slots, [](std::size_t /*slot*/, std::uint64_t /*bits*/) { return 0; });
}

template <typename T>
Oracle ExactTotals(const std::string& name, std::size_t slots) {
  return [=](const Arrays& inputs) {
    return std::vector{ExpectEach<T>(
        name, [totals = reference::contention::Oracle(inputs.In<float>("values"), slots)](std::size_t slot) {
          return Expected{totals[slot]};
        })};
  };
}

Problem ProblemAt(const Point& at, const Device& /*device*/) {
  const std::size_t n = at.Size("n");
  return {.buffers = {Input<float>("values", n, Uniform<std::size_t>(1, kLargestValue + 1)),
                      Totals<float>("totals", at.Size("slots"))},
          .oracle = ExactTotals<float>("totals", at.Size("slots")),
          .work = {.items = static_cast<double>(n), .item_name = "values"}};
}

constexpr std::size_t kWidestStrip = 2048;  // whose sums stay in a CPU's first cache

std::size_t WideGroup(const Device& device) { return GroupSize(device, 1024, 4 * sizeof(float)); }

Program ProgramFor(const Device& device) {
  return {Defines(
      {{"GROUP", GroupSize(device)}, {"WIDE_GROUP", WideGroup(device)}, {"WIDEST_STRIP", kWidestStrip}})};
}

Launch OnePerValue(const std::string& kernel, const std::string& totals, const Point& at,
                   const Device& device) {
  const std::size_t n = at.Size("n");
  return Cover(kernel, {n}, {GroupSize(device)}, {"values", totals, Int(n), Int(at.Size("slots"))});
}

Method GlobalFloat(const Point& at, const Device& device) {
  return {.program = ProgramFor(device), .steps = {OnePerValue("global_float", "totals", at, device)}};
}

Method GlobalInt(const Point& at, const Device& device) {
  return {.program = ProgramFor(device),
          .buffers = {Totals<std::uint32_t>("whole_totals", at.Size("slots"))},
          .steps = {OnePerValue("global_int", "whole_totals", at, device)},
          .oracle = ExactTotals<std::uint32_t>("whole_totals", at.Size("slots"))};
}

Method ReduceFirst(const Point& at, const Device& device) {
  constexpr std::size_t kValuesPerItem = 32;
  constexpr std::size_t kMostBands = 256;  // one group sums all of their results in a column
  const std::size_t n = at.Size("n");
  const std::size_t slots = at.Size("slots");
  const std::size_t group = GroupSize(device);
  const std::size_t columns = std::min({std::bit_ceil(slots), std::size_t{32}, group});
  const auto sum = [&](const std::string& from, std::size_t count, const std::string& to, std::size_t bands) {
    const std::size_t band_rows = DivideUp(DivideUp(count, slots), bands);
    return Launch{"sum_bands",
                  {DivideUp(slots, columns) * group, bands},
                  {group, 1},
                  {from, to, Int(count), Int(slots), Int(columns), Int(band_rows)}};
  };
  const std::size_t bands =
      std::min(kMostBands, DivideUp(DivideUp(n, slots), group / columns * kValuesPerItem));
  if (bands == 1) return {.program = ProgramFor(device), .steps = {sum("values", n, "totals", 1)}};
  return {.program = ProgramFor(device),
          .buffers = {Scratch<float>("sums", bands * slots)},
          .steps = {sum("values", n, "sums", bands), sum("sums", bands * slots, "totals", 1)}};
}

Launch SumQuads(std::size_t n, std::size_t slots, const Device& device) {
  constexpr std::size_t kLeastQuadsPerItem = 4;
  const std::size_t group = WideGroup(device);
  const std::size_t width = std::lcm(slots, std::size_t{4}) / 4;
  const std::size_t columns = std::min({std::bit_ceil(width), std::size_t{32}, group});
  const std::size_t strips = DivideUp(width, columns);
  const std::size_t bands = std::min(std::max<std::size_t>(device.compute_units / strips, 1),
                                     DivideUp(n, 4 * width * (group / columns) * kLeastQuadsPerItem));
  const std::size_t kept = slots <= 2 ? slots : 4 * columns;
  return {"sum_quads",
          {strips * group, bands},
          {group, 1},
          {"values", "totals", Int(n), Int(slots), Int(width), Int(columns), Int(kept)}};
}

// Cores take separate strips as far as the slots allow, since only bands need atomics.
Launch SumLines(std::size_t n, std::size_t slots, const Device& device) {
  constexpr std::size_t kShortestRow = 512;
  const std::size_t width = RoundUp(kShortestRow, slots);
  const std::size_t cores = std::min(device.compute_units, CpuItems(device, n));
  const std::size_t wanted_strips = std::clamp<std::size_t>(slots / kShortestRow, 1, cores);
  const std::size_t strip = std::min(RoundUp(DivideUp(width, wanted_strips), kLineFloats), kWidestStrip);
  const std::size_t strips = DivideUp(width, strip);
  return {"sum_lines",
          {DivideUp(cores, strips), strips},
          {1, 1},
          {"values", "totals", Int(n), Int(slots), Int(width), Int(strip)}};
}

Method Tuned(const Point& at, const Device& device) {
  const auto sum = device.is_cpu() ? SumLines : SumQuads;
  return {.program = ProgramFor(device), .steps = {sum(at.Size("n"), at.Size("slots"), device)}};
}

Method Tbb(const Point& /*at*/, const Device& /*device*/) {
  return HostMethod([](const Arrays& buffers) {
    reference::contention::Tbb(buffers.In<float>("values"), buffers.Out<float>("totals"));
  });
}

std::optional<Fact> CostOfSharing(const Readings& readings) {
  const std::optional<Reading> most = readings.Last("global_int");
  if (!most) return std::nullopt;
  const Reading fewest = readings.Series("global_int", {{"n", most->Size("n")}}).front();
  if (fewest.Size("slots") == most->Size("slots")) return std::nullopt;
  return Fact{"sharing",
              "Integer atomics reach {spread} when spread over {most} slots, and {shared} on {fewest}.",
              {{"spread", Figure::RateOf(*most)},
               {"most", Figure::Count(most->Size("slots"))},
               {"shared", Figure::RateOf(fewest)},
               {"fewest", Figure::Count(fewest.Size("slots"))}}};
}

}  // namespace

Family Describe() {
  return {
      .name = "contention",
      .question = "What do many atomic adds to few slots cost, in integers and in floats?",
      .reading =
          "Value i is added to slot i % slots, and the rates count values. Atomic adds to one slot take "
          "turns, so fewer slots are slower. A float add is a loop that starts again whenever another "
          "work-item got there first. On a GPU its time grows as the square of n, so there it runs only at "
          "the small n, at which the other variants take little more than their launch.",
      .axes = {{.name = "n",
                .meaning = "values to add",
                .most = kMostValues,
                .growth = 2,
                .test_values = {1, 131, 8209}},
               {.name = "slots",
                .meaning = "totals that they are added to",
                .most = 1 << 20,
                .test_values = {1, 2, 131, 2500}}},
      .points = PointsFor,
      .problem = ProblemAt,
      .variants = {{"global_float", "A compare-and-swap loop for each value.", GlobalFloat, {}, FloatsFinish},
                   {"global_int", "An integer atomic add for each value.", GlobalInt},
                   {"reduce_first", "Groups sum their own floats, and a second launch sums the groups'.",
                    ReduceFirst},
                   {"tuned", "Sums in vectors, and adds those few sums to the totals in the same launch.",
                    Tuned},
                   {"tbb", "Each thread sums its share in vectors, and adds to the totals once.", Tbb}},
      .techniques = {{.id = "sum_first",
                      .advice = "sum within each group first, in place of an atomic add for every value",
                      .cure = "tuned",
                      .slow = "global_int",
                      .where = {{"slots", 1}}}},
      .facts = {CostOfSharing, Versus("global_float", "global_int", {{"slots", 1}}),
                Standing("tuned", {{"slots", 1}})},
  };
}

}  // namespace clgauge::families::contention
