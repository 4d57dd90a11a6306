#include "reference/transpose.h"

#include <algorithm>
#include <bit>

#include "families/memory_bound.h"
#include "model/family.h"

namespace clgauge::families::transpose {
namespace {

constexpr std::size_t kSectorFloats = 8;
// On a CPU. Two stages of a strip, the one in hand and the one being fetched, must stay in a core's own
// cache.
constexpr std::size_t kStageRows = 32;
constexpr std::size_t kWidestStrip = 1280;

DefaultPoints PointsFor(const Device& device) {
  return {.key = {{{"n", RoundSide(device)}}}, .further = {{{"n", RoundSide(device) + 1}}}};
}

// A few columns at a time, or this would take far longer than the rows that it checks.
std::vector<Check> Checks(std::span<const float> in, std::size_t n) {
  constexpr std::size_t kColumns = 8;
  const HostArray turned(in.size_bytes());
  reference::ForRanges(n, kColumns, [&, cells = turned.As<float>()](std::size_t begin, std::size_t end) {
    for (std::size_t left = begin; left < end; left += kColumns) {
      for (std::size_t y = 0; y < n; ++y) {
        for (std::size_t x = left; x < std::min(left + kColumns, end); ++x) cells[x * n + y] = in[y * n + x];
      }
    }
  });
  return {ExpectEach<float>("out", [turned](std::size_t i) { return Expected{turned.As<float>()[i]}; })};
}

Problem ProblemAt(const Point& at, const Device& /*device*/) {
  const std::size_t n = at.Size("n");
  return {.buffers = {Input<float>("in", n * n, Uniform(0.0F, 1.0F)), Output<float>("out", n * n)},
          .oracle = [n](const Arrays& inputs) { return Checks(inputs.In<float>("in"), n); },
          .work = {.bytes = static_cast<double>(GridCopyBytes(n)), .traffic = Traffic::kCopy},
          .oracle_bytes = n * n * sizeof(float)};
}

std::size_t Overlap(std::size_t n, const Device& device) {
  const std::size_t unit = device.is_cpu() ? kLineFloats : kSectorFloats;
  return n % unit == 0 ? 0 : unit;
}

std::size_t Tile(const Device& device) { return GroupSize(device, 32); }

// Each of its columns takes a little more than 64 floats of local memory.
std::size_t WideTile(const Device& device) { return GroupSize(device, 64, 96 * sizeof(float)); }

std::size_t GroupRows(const Device& device) { return DivideUp(GroupSize(device, 512), WideTile(device)); }

Method Launching(const std::string& kernel, const Extent& items, const Extent& group, std::size_t n,
                 const Device& device) {
  return {.program = {Defines({{"TILE", Tile(device)},
                               {"WIDE_TILE", WideTile(device)},
                               {"GROUP_ROWS", GroupRows(device)},
                               {"STAGE_ROWS", kStageRows},
                               {"WIDEST_STRIP", kWidestStrip},
                               {"ON_CPU", device.is_cpu()},
                               {"SKEW", device.is_cpu() ? n % kLineFloats : 0},
                               {"OVERLAP", Overlap(n, device)},
                               {"STREAMING_STORES", WantsStreamingStores(device, GridCopyBytes(n))}})},
          .steps = {Cover(kernel, items, group, {"in", "out", Int(n)})}};
}

Method Naive(const Point& at, const Device& device) {
  const std::size_t n = at.Size("n");
  return Launching("naive", {n, n}, {Tile(device), DivideUp(GroupSize(device), Tile(device))}, n, device);
}

Method Tiled(const Point& at, const Device& device) {
  const std::size_t n = at.Size("n");
  const std::size_t rows = DivideUp(GroupSize(device), Tile(device));
  return Launching("tiled", {n, DivideUp(n, Tile(device)) * rows}, {Tile(device), rows}, n, device);
}

Method Tuned(const Point& at, const Device& device) {
  const std::size_t n = at.Size("n");
  if (device.is_cpu()) {
    const std::size_t down = std::min(device.compute_units, DivideUp(n, kStageRows));
    const std::size_t strip = RoundUp(DivideUp(n, DivideUp(n, kWidestStrip)), kLineFloats);
    Method method = Launching("turn_lines", {down, DivideUp(n, strip)}, {1, 1}, n, device);
    std::get<Launch>(method.steps.front()).arguments.emplace_back(Int(strip));
    return method;
  }
  const std::size_t rows = GroupRows(device);
  return Launching("turn_tiles", {n + Overlap(n, device), DivideUp(n, WideTile(device)) * rows},
                   {WideTile(device), rows}, n, device);
}

Method Tbb(const Point& at, const Device& /*device*/) {
  const std::size_t n = at.Size("n");
  return HostMethod([n, stores = HostStores(GridCopyBytes(n))](const Arrays& buffers) {
    reference::transpose::Tbb(buffers.In<float>("in"), buffers.Out<float>("out"), n, stores);
  });
}

std::optional<Fact> Pitch(const Readings& readings) {
  for (const Reading& round : readings.Series("naive")) {
    const std::size_t n = round.Size("n");
    const std::optional<Reading> next = readings.Last("naive", {{"n", n + 1}});
    if (!std::has_single_bit(n) || !next) continue;
    return Fact{"pitch",
                "With rows of {n} elements, a power of two, naive is {speedup} with one more.",
                {{"n", Figure::Count(n)}, {"speedup", Figure::Speedup(round, *next)}}};
  }
  return std::nullopt;
}

}  // namespace

Family Describe() {
  return {
      .name = "transpose",
      .question = "Does local memory help a transpose, and do rows whose length is a power of two hurt?",
      .reading =
          "Rates count one read and one write of every element, so a perfect transpose equals stream's "
          "copy. Compare the two sizes: at a power of two, a column's elements compete for the same cache "
          "sets; at one more, rows no longer start on a cache line.",
      .axes = {{.name = "n",
                .meaning = "elements along each side of the matrix",
                .most = kLargestSide,
                .growth = 2,
                .test_values = {1, 3, 80, 131}}},
      .points = PointsFor,
      .problem = ProblemAt,
      .variants = {{"naive", "Reads along rows, and so writes down columns.", Naive},
                   {"tiled", "Turns a padded tile in local memory, so that it also writes along rows.",
                    Tiled},
                   {"tuned",
                    "Larger tiles on a GPU, blocks in vector registers on a CPU; aligned writes at any n.",
                    Tuned},
                   {"tbb", "Blocks in vector registers on all cores, with streaming stores.", Tbb}},
      .techniques =
          {{.id = "transpose",
            .advice = "transpose through a tile in local memory, so that both reads and writes go along rows",
            .cure = "tiled",
            .slow = "naive",
            .on = Devices::kGpus},
           {.id = "transpose",
            .advice = "transpose in blocks, so that both reads and writes take whole cache lines",
            .cure = "tuned",
            .slow = "naive",
            .on = Devices::kCpus}},
      .facts = {Pitch, Standing("tuned")},
  };
}

}  // namespace clgauge::families::transpose
