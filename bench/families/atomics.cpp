#include "reference/atomics.h"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "families/memory_bound.h"
#include "model/family.h"

namespace clgauge::families::atomics {
namespace {

namespace host = reference::atomics;
using Word = std::uint32_t;

constexpr std::size_t kUsualBins = 1024;

DefaultPoints PointsFor(const Device& device) {
  const std::size_t n = device.is_cpu() ? 1 << 22 : LargeCount(device) / 4;
  return {.key = {{{"n", n}, {"bins", kUsualBins}}}, .further = Grid({{"n", {n}}, {"bins", {10, 100'000}}})};
}

// 0, sorted random numbers, and 1: the widest bin is thousands of times as wide as the narrowest.
Buffer Edges(std::size_t bins) {
  Buffer buffer = Input<float>("edges", bins + 1, Uniform(0.0F, 1.0F));
  buffer.fill = [scatter = buffer.fill](const HostArray& contents) {
    scatter(contents);
    const std::span<float> edges = contents.As<float>();
    edges.front() = 0;
    edges.back() = 1;
    std::sort(edges.begin(), edges.end());
  };
  return buffer;
}

Problem ProblemAt(const Point& at, const Device& /*device*/) {
  const std::size_t n = at.Size("n");
  const std::size_t bins = at.Size("bins");
  const auto oracle = [](const Arrays& inputs) {
    return std::vector{ExpectEach<Word>(
        "counts", [counts = host::Oracle(inputs.In<float>("values"), inputs.In<float>("edges"))](
                      std::size_t bin) { return Expected{static_cast<double>(counts[bin])}; })};
  };
  return {
      .buffers = {Input<float>("values", n, Uniform(0.0F, 1.0F)), Edges(bins), Output<Word>("counts", bins)},
      .oracle = oracle,
      .work = {.bytes = static_cast<double>(n * sizeof(float)),
               .items = static_cast<double>(n),
               .shown = Rate::kItems,
               .traffic = Traffic::kRead}};
}

// Every counting kernel starts with the same arguments.
Launch Count(const std::string& kernel, const Point& at, std::size_t items, std::size_t group,
             const std::string& into, const std::vector<Argument>& more = {}) {
  std::vector<Argument> arguments{"values", "edges", into, Int(at.Size("n")), Int(at.Size("bins"))};
  arguments.insert(arguments.end(), more.begin(), more.end());
  return Cover(kernel, {items}, {group}, arguments);
}

Launch Clear(std::size_t bins, const Device& device) {
  return Cover("clear", {bins}, {GroupSize(device)}, {"counts", Int(bins)});
}

Launch TabulateAndClear(std::size_t bins, const Device& device) {
  return Cover("tabulate_and_clear", {bins}, {GroupSize(device, 64)},
               {"table", "edges", "counts", Int(bins)});
}

auto Searching(const std::string& kernel) {
  return [kernel](const Point& at, const Device& device) {
    return Method{.steps = {Clear(at.Size("bins"), device),
                            Count(kernel, at, at.Size("n"), GroupSize(device), "counts")}};
  };
}

Method LocalHistogram(const Point& at, const Device& device) {
  const std::size_t bins = at.Size("bins");
  const std::size_t group = GroupSize(device);
  const std::size_t per_item =
      std::max<std::size_t>(64, 16 * bins / group);  // so that handing in is a small part
  return {.steps = {Clear(bins, device),
                    Count("local_histogram", at, DivideUp(at.Size("n"), per_item), group, "counts",
                          {Int(group * per_item), LocalMemory{bins * sizeof(Word)}})}};
}

Method TunedForCpu(const Point& at, const Device& device) {
  const std::size_t bins = at.Size("bins");
  const host::CpuLayout layout(bins);
  const std::size_t items = std::min(device.compute_units, CpuItems(device, at.Size("n")));
  return {.program = {Defines({{"CELL_BITS", layout.cell_bits}, {"COPIES", host::CpuLayout::kCopies}}),
                      {"atomics_cpu.cl"}},
          .buffers = {Scratch<Word>("table", layout.table_words()),
                      Scratch<Word>("histograms", items * layout.pitch)},
          .steps = {TabulateAndClear(bins, device),
                    Count("count_alone", at, items, 1, "histograms", {"table", Int(layout.pitch)}),
                    Cover("merge", {bins}, {GroupSize(device, 64)},
                          {"histograms", "counts", Int(bins), Int(layout.pitch), Int(items)})}};
}

// How a GPU's local memory is shared out: first to the counts, then to the table.
struct GpuLayout {
  std::size_t slots = 0;
  bool shared_slots = false;
  std::size_t cell_bits = 0;
  bool local_table = false;
};

GpuLayout LayOut(std::size_t bins, const Device& device) {
  constexpr std::size_t kReservedWords = 64;  // for the driver, alignment, and the table's last word
  const std::size_t words = device.local_memory_bytes / sizeof(Word) - kReservedWords;
  const std::size_t slots = RoundUp(bins, 256);
  for (const std::size_t cells_per_bin : {8, 4}) {
    const std::size_t bits = host::CellBitsFor(cells_per_bin * slots);
    if (slots + (std::size_t{1} << bits) <= words)
      return {.slots = slots, .cell_bits = bits, .local_table = true};
  }
  // A table in global memory has fewer cells to a bin, to stay in the nearest cache for as long as it can.
  const std::size_t bits = host::CellBitsFor(std::max<std::size_t>(3 * bins, 1 << 15));
  if (slots <= words) return {.slots = slots, .cell_bits = bits};
  return {.slots = std::bit_floor(words / 2), .shared_slots = true, .cell_bits = bits};
}

Method TunedForGpu(const Point& at, const Device& device) {
  constexpr std::size_t kResidentItems = 2048;  // for each compute unit
  constexpr std::size_t kLeastValuesPerItem = 16;
  const std::size_t bins = at.Size("bins");
  const GpuLayout layout = LayOut(bins, device);
  const std::size_t table_words = (std::size_t{1} << layout.cell_bits) + 1;
  const std::size_t items =
      std::min(kResidentItems * device.compute_units, DivideUp(at.Size("n"), kLeastValuesPerItem));
  const std::size_t group = GroupSize(device, 1024);
  Method method{.program = {Defines({{"SLOTS", layout.slots},
                                     {"SHARED_SLOTS", layout.shared_slots},
                                     {"CELL_BITS", layout.cell_bits},
                                     {"LOCAL_TABLE", layout.local_table}}),
                            {"atomics_gpu.cl"}}};
  if (layout.local_table) {
    method.steps = {Clear(bins, device), Count("count_in_groups", at, items, group, "counts",
                                               {LocalMemory{table_words * sizeof(Word)}})};
  } else {
    method.buffers = {Scratch<Word>("table", table_words)};
    method.steps = {TabulateAndClear(bins, device),
                    Count("count_in_groups", at, items, group, "counts", {"table"})};
  }
  return method;
}

Method Tuned(const Point& at, const Device& device) {
  return device.is_cpu() ? TunedForCpu(at, device) : TunedForGpu(at, device);
}

Method Tbb(const Point& at, const Device& /*device*/) {
  const host::CpuLayout layout(at.Size("bins"));
  const auto run = [](const Arrays& buffers) {
    host::Tbb(buffers.In<float>("values"), buffers.In<float>("edges"), buffers.Out<Word>("counts"),
              buffers.Out<Word>("table"), buffers.Out<Word>("histograms"));
  };
  return HostMethod(run, {Scratch<Word>("table", layout.table_words()),
                          Scratch<Word>("histograms", reference::ThreadCount() * layout.pitch)});
}

bool HasFewBins(const Point& at, const Device& /*device*/) { return at.Size("bins") <= kUsualBins; }

}  // namespace

Family Describe() {
  const Point usual{{"bins", kUsualBins}};
  return {
      .name = "atomics",
      .question =
          "Each value finds its bin among uneven edges and adds to it. Is the atomic slow, or the search?",
      .reading =
          "An item is one value. From linear_search to binary_search only the search changes, and from "
          "there to local_histogram only the atomic, so each ratio gives one of them its share of the "
          "blame. Few bins mean contention; many outgrow local memory. Every row includes clearing the "
          "counts and building any table.",
      .axes = {{.name = "n",
                .meaning = "values, uniform from 0 to 1",
                .growth = 1,
                .test_values = {1, 131, 9001}},
               {.name = "bins", .meaning = "bins, between random edges", .most = host::kMostBins}},
      .points = PointsFor,
      .problem = ProblemAt,
      .variants = {{"linear_search",
                    "Walks the edges from the start, then adds in global memory.",
                    Searching("linear_search"),
                    {},
                    HasFewBins},
                   {"binary_search", "Bisects the edges, with the same global atomic.",
                    Searching("binary_search")},
                   {"local_histogram",
                    "Bisects, but each group counts in local memory and adds its totals once.",
                    LocalHistogram,
                    {},
                    HasFewBins},
                   {"tuned", "One look-up in a table finds the bin; groups or cores count on their own.",
                    Tuned},
                   {"tbb", "The same table, and a histogram for each thread.", Tbb}},
      .finding = {Contrast("binary_search", "linear_search", "that much was the search", usual),
                  Contrast("local_histogram", "binary_search", "that much was the global atomic", usual),
                  Contrast("tuned", "local_histogram", "one look-up replaces the search", usual),
                  Standing("tuned", usual)},
  };
}

}  // namespace clgauge::families::atomics
