#include "families/launch_shapes.h"
#include "model/family.h"
#include "reference/congruence.h"

namespace clgauge::families::occupancy {
namespace {

using reference::kRandomStep;
using std::uint32_t;

constexpr std::size_t kPrime = 1048573;
constexpr std::size_t kRoundSize = 256;
constexpr double kNearlyFull = 0.8;  // of the best rate

// On a GPU, enough that one work-item outlasts the launch. A CPU's compiler spreads work-items over vector
// lanes only if no loop is left in the kernel.
std::size_t Steps(const Device& device) {
  if (device.is_cpu() || device.is_simulator) return 32;
  return IsSmallGpu(device) ? 512 : 8192;
}

DefaultPoints PointsFor(const Device& device) {
  const auto points = [](std::vector<AxisValue> items, std::vector<AxisValue> locals) {
    return Union({Grid({{"items", std::move(items)}, {"local", {kRoundSize}}}),
                  Grid({{"items", {kPrime}}, {"local", std::move(locals)}})});
  };
  return {.key = points({kRoundSize}, {kRoundSize}),
          .further = device.is_cpu()
                         ? points({1, 4096, 65536}, {1, 8, 64, 1024})
                         : points({1, 1024, 4096, 16384, 65536, 262144}, {1, 8, 16, 32, 48, 64, 1024})};
}

bool AtFullSize(const Point& at, const Device& /*device*/) { return at.Size("items") == kPrime; }

Problem ProblemAt(const Point& at, const Device& device) {
  const std::size_t items = at.Size("items");
  const auto oracle = [steps = Steps(device)](const Arrays& inputs) {
    return std::vector{ExpectEach<uint32_t>(
        "out", [in = inputs.In<uint32_t>("in"), chain = kRandomStep.Repeated(steps)](std::size_t i) {
          return Expected{static_cast<double>(chain(in[i]))};
        })};
  };
  return {.buffers = {Input<uint32_t>("in", items, Uniform<uint32_t>(0, UINT32_MAX)),
                      Output<uint32_t>("out", items)},
          .oracle = oracle,
          .work = {.items = static_cast<double>(items)}};
}

Method Launching(std::size_t multiple, Extent local, const Point& at, const Device& device) {
  const std::size_t items = at.Size("items");
  return {
      .program = {Defines({{"STEPS", Steps(device)}})},
      .steps = {Launch{"chain",
                       {RoundUp(items, multiple)},
                       std::move(local),
                       {"in", "out", Int(items), Int(kRandomStep.multiplier), Int(kRandomStep.increment)}}}};
}

Method WorkItems(const Point& at, const Device& device) {
  const std::size_t group = GroupSize(device, kRoundSize);
  return Launching(group, {group}, at, device);
}

Method LocalSize(const Point& at, const Device& device) {
  return Launching(at.Size("local"), {at.Size("local")}, at, device);
}

Method AwkwardSize(const Point& at, const Device& device) { return Launching(1, {}, at, device); }

Method PaddedSize(const Point& at, const Device& device) { return Launching(kRoundSize, {}, at, device); }

// The first reading of a series that comes near its best rate, as the figures `enough` and `share`.
FactFinder Enough(const std::string& variant, const std::string& axis, const std::string& wording) {
  return [=](const Readings& readings) -> std::optional<Fact> {
    const std::optional<Reading> last = readings.Last(variant);
    if (!last) return std::nullopt;
    const std::vector<Reading> series =
        readings.Series(variant, axis == "items" ? Point() : Point{{"items", last->Size("items")}});
    if (series.size() < 3) return std::nullopt;
    const double best = std::ranges::max(series, {}, &Reading::Rate).Rate();
    const Reading& enough = *std::ranges::find_if(
        series, [best](const Reading& row) { return row.Rate() >= kNearlyFull * best; });
    return Fact{
        "enough_" + axis,
        wording,
        {{"enough", Figure::Count(enough.Size(axis))}, {"share", Figure::Share(enough.Rate() / best)}}};
  };
}

}  // namespace

Family Describe() {
  return {
      .name = "occupancy",
      .question =
          "How many work-items does the device need, in what groups, and what does a prime size cost?",
      .reading =
          "All rows run one kernel, a chain of multiply-adds, and the rates count work-items. The rate of "
          "work_items climbs until the device is full. That of local_size climbs until a group fills the "
          "lanes that run in step, and dips where it leaves some over. A driver that picks the group size "
          "must divide the global size, so a prime leaves it groups of one.",
      .axes = {{.name = "items", .meaning = "work-items that have work to do", .growth = 1},
               {.name = "local", .meaning = "work-items in a group", .most = 1 << 16, .method_only = true}},
      .points = PointsFor,
      .problem = ProblemAt,
      .variants = {{"work_items", "More and more work-items, in groups of 256.", WorkItems, {"local"}},
                   {"local_size", "Many work-items, in groups of each size.", LocalSize, {}, AtFullSize},
                   {"awkward_size",
                    "Exactly as many work-items as there is work, by default a prime, and no local size.",
                    AwkwardSize,
                    {"local"},
                    AtFullSize},
                   {"padded_size",
                    "The same, with the global size rounded up to a multiple of 256.",
                    PaddedSize,
                    {"local"},
                    AtFullSize}},
      .techniques = {{.id = "many_work_items",
                      .advice = "launch many thousands of work-items",
                      .cure = "work_items",
                      .slow = "work_items",
                      .where = {{"items", kPrime}},
                      .slow_where = Point{{"items", kRoundSize}}},
                     {.id = "round_size",
                      .advice =
                          "round the global size up to a multiple of 256, and let spare work-items return",
                      .cure = "padded_size",
                      .slow = "awkward_size",
                      .where = {{"items", kPrime}}}},
      .facts = {Enough("work_items", "items",
                       "Of the launches tried, {enough} work-items are the fewest that fill the device, at "
                       "{share} of the best rate."),
                Enough("local_size", "local",
                       "Groups of {enough} are large enough, at {share} of the best rate.")},
  };
}

}  // namespace clgauge::families::occupancy
