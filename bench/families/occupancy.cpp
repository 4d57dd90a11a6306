#include "families/launch_shapes.h"
#include "model/family.h"
#include "reference/congruence.h"
#include "support/units.h"

namespace clgauge::families::occupancy {
namespace {

using reference::kRandomStep;
using std::uint32_t;

constexpr std::size_t kPrime = 1048573;
constexpr std::size_t kRoundSize = 256;
constexpr double kNearlyFull = 0.8;  // of the best rate

// On a GPU, enough that one work-item outlasts the launch. A CPU's compiler spreads work-items over vector
// lanes only if no loop is left in the kernel.
std::size_t Steps(const Device& device) { return device.is_cpu() || device.is_simulator ? 32 : 8192; }

DefaultPoints PointsFor(const Device& device) {
  const auto points = [](std::vector<AxisValue> items, std::vector<AxisValue> locals) {
    return Union({Grid({{"items", std::move(items)}, {"local", {kRoundSize}}}),
                  Grid({{"items", {kPrime}}, {"local", std::move(locals)}})});
  };
  if (device.is_cpu()) {
    return {.key = points({256, 65536}, {1, 64, 256}), .further = points({1, 4096}, {8, 1024})};
  }
  return {.key = points({256, 4096, 65536}, {1, 32, 256}),
          .further = points({1, 1024, 16384, 262144}, {8, 16, 48, 64, 1024})};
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

// The first reading of a series that comes near its best rate, and that rate.
std::pair<Reading, double> FirstNearBest(const std::vector<Reading>& series) {
  const double best = std::ranges::max(series, {}, &Reading::Rate).Rate();
  const auto is_near = [best](const Reading& reading) { return reading.Rate() >= kNearlyFull * best; };
  return {*std::ranges::find_if(series, is_near), best};
}

std::string ItemsToFill(const Readings& readings) {
  const std::vector<Reading> series = readings.Series("work_items");
  if (series.size() < 2) return "";
  const auto [enough, best] = FirstNearBest(series);
  const std::size_t items = enough.Size("items");
  const Reading* fewer = nullptr;
  for (const Reading& reading : series) {
    if (reading.Size("items") < items) fewer = &reading;
  }
  if (fewer == nullptr) return fmt::format("More than {} work-items gain little.", items);
  return fmt::format("{} work-items reach {} of the best rate, and {} only {}.", items,
                     FormatPercent(enough.Rate() / best), fewer->Size("items"),
                     FormatPercent(fewer->Rate() / best));
}

std::string GroupSizes(const Readings& readings) {
  const auto last = readings.Last("local_size");
  if (!last) return "";
  const std::vector<Reading> series = readings.Series("local_size", {{"items", last->Size("items")}});
  if (series.size() < 2) return "";
  const auto [enough, best] = FirstNearBest(series);
  const Reading worst = std::ranges::min(series, {}, &Reading::Rate);
  if (worst.Rate() >= kNearlyFull * best) {
    return fmt::format("The group size matters little from {} to {}.", series.front().Size("local"),
                       series.back().Size("local"));
  }
  return fmt::format("Groups of {} are {} the best size, and groups of {} already reach {} of its rate.",
                     worst.Size("local"), DescribeSpeedup(worst.Rate() / best), enough.Size("local"),
                     FormatPercent(enough.Rate() / best));
}

std::string Padding(const Readings& readings) {
  const auto awkward = readings.Last("awkward_size");
  if (!awkward || awkward->Size("items") % kRoundSize == 0) return "";  // the two launches are then the same
  return Contrast("padded_size", "awkward_size",
                  "the driver can only choose a group size that divides the global size")(readings);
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
      .finding = {ItemsToFill, GroupSizes, Padding},
  };
}

}  // namespace clgauge::families::occupancy
