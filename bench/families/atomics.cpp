#include "reference/atomics.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>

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

// The words of local memory that a kernel can plan with. The rest is for the driver and for alignment.
std::size_t LocalWords(const Device& device) { return device.local_memory_bytes / sizeof(Word) - 64; }

// As many work-items as a GPU keeps in flight.
std::size_t ResidentItems(const Device& device) { return 2048 * Multiprocessors(device); }

// The cell bits of a table that fits in local memory beside the counts, if one does.
std::optional<std::size_t> LocalTableBits(std::size_t slots, const Device& device) {
  for (const std::size_t cells_per_bin : {8, 4}) {
    const std::size_t bits = host::CellBitsFor(cells_per_bin * slots);
    if (slots + (std::size_t{1} << bits) <= LocalWords(device)) return bits;
  }
  return std::nullopt;
}

Method CountInGroups(const Point& at, std::size_t slots, const Device& device) {
  constexpr std::size_t kLeastValuesPerItem = 16;
  const std::size_t bins = at.Size("bins");
  const std::optional<std::size_t> local_bits = LocalTableBits(slots, device);
  // A table in global memory should stay in the nearest cache, which shares its room with the counts.
  const std::size_t cached_cells = 2 * slots <= LocalWords(device) ? 1 << 15 : 1 << 14;
  const std::size_t bits = local_bits.value_or(host::CellBitsFor(std::max(cached_cells, bins)));
  const std::size_t table_words = (std::size_t{1} << bits) + 1;
  const auto count = [&](const Argument& table) {
    return Count("count_in_groups", at,
                 std::min(ResidentItems(device), DivideUp(at.Size("n"), kLeastValuesPerItem)),
                 GroupSize(device, 1024), "counts", {table});
  };
  const Program program{
      Defines({{"SLOTS", slots}, {"CELL_BITS", bits}, {"LOCAL_TABLE", local_bits.has_value()}}),
      {"atomics_gpu.cl"}};
  if (local_bits) {
    return {.program = program,
            .steps = {Clear(bins, device), count(LocalMemory{table_words * sizeof(Word)})}};
  }
  return {.program = program,
          .buffers = {Scratch<Word>("table", table_words)},
          .steps = {TabulateAndClear(bins, device), count("table")}};
}

Method CountInBuckets(const Point& at, const Device& device) {
  constexpr std::size_t kMostBucketCells = 8192;
  constexpr std::size_t kLeastBuckets = 16;  // with fewer, the sort's atomics queue up
  constexpr std::size_t kMostQuadsPerItem = 8;
  const std::size_t bins = at.Size("bins");

  // With four cells or more to a bin, a bucket has slots for about twice its share of the bins.
  const std::size_t bucket_cells = std::min(std::bit_floor(LocalWords(device) * 3 / 4), kMostBucketCells);
  const std::size_t slots = std::min(LocalWords(device) - bucket_cells, bucket_cells / 2);
  const std::size_t most_buckets = std::max(std::bit_floor(slots), kLeastBuckets);
  if (bins > most_buckets * bucket_cells) {
    throw Unsupported("the device's local memory allows at most {} bins", most_buckets * bucket_cells);
  }
  const std::size_t bits =
      host::CellBitsFor(std::clamp(4 * bins, kLeastBuckets * bucket_cells, most_buckets * bucket_cells));
  const std::size_t buckets = (std::size_t{1} << bits) / bucket_cells;

  const std::size_t sort_group = GroupSize(device, std::min<std::size_t>(256, bucket_cells / 4));
  const std::size_t item_quads = std::min(bucket_cells / 4 / sort_group, kMostQuadsPerItem);
  const std::size_t chunk = 4 * item_quads * sort_group;
  const std::size_t chunks = DivideUp(at.Size("n"), chunk);

  // Each work-item of a team reads about two quads of a run. The groups fill the device twice.
  const std::size_t group = GroupSize(device, 1024);
  const std::size_t team = std::clamp<std::size_t>(chunk / buckets / 8, 1, GroupSize(device, 32));
  const std::size_t shares =
      std::clamp<std::size_t>(2 * ResidentItems(device) / group / buckets, 1, DivideUp(chunks, group / team));
  return {.program = {Defines({{"CELL_BITS", bits},
                               {"BUCKET_CELLS", bucket_cells},
                               {"SLOTS", slots},
                               {"SORT_GROUP", sort_group},
                               {"ITEM_QUADS", item_quads}}),
                      {"atomics_buckets.cl"}},
          .buffers = {Scratch<Word>("table", buckets * bucket_cells + 1),
                      Scratch<float>("sorted", chunks * chunk), Scratch<Word>("runs", chunks * buckets)},
          .steps = {TabulateAndClear(bins, device),
                    Launch{"sort_chunks",
                           {chunks * sort_group},
                           {sort_group},
                           {"values", "sorted", "runs", Int(at.Size("n"))}},
                    Launch{"count_buckets",
                           {buckets * group, shares},
                           {group, 1},
                           {"sorted", "runs", "table", "edges", "counts", Int(chunks), Int(team)}}}};
}

Method TunedForGpu(const Point& at, const Device& device) {
  const std::size_t slots = RoundUp(at.Size("bins"), 256);  // so that similar counts share a build
  return slots <= LocalWords(device) ? CountInGroups(at, slots, device) : CountInBuckets(at, device);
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
          "In a histogram with uneven bins, what costs more: finding the bin, or the atomic that counts it?",
      .reading =
          "An item is one value, which is put into its bin and counted. linear_search and binary_search "
          "differ only in how they find the bin, so their ratio is the cost of the search. binary_search and "
          "local_histogram differ only in where they count, so their ratio is the cost of atomics in global "
          "memory. With few bins, many work-items wait for the same counter. With many, the counters no "
          "longer fit in local memory, and on a GPU tuned first sorts the values into ranges whose counters "
          "do. Times include clearing the counters and building any table.",
      .axes = {{.name = "n",
                .meaning = "values, uniform from 0 to 1",
                .growth = 1,
                .test_values = {1, 131, 9001}},
               {.name = "bins", .meaning = "bins, between random edges", .most = host::kMostBins}},
      .points = PointsFor,
      .problem = ProblemAt,
      .variants = {{"linear_search",
                    "Tries the bins one after another, then counts with an atomic in global memory.",
                    Searching("linear_search"),
                    {},
                    HasFewBins},
                   {"binary_search", "Finds the bin by binary search, and counts with the same atomic.",
                    Searching("binary_search")},
                   {"local_histogram",
                    "The same search, but each group counts in local memory and adds its totals once.",
                    LocalHistogram,
                    {},
                    HasFewBins},
                   {"tuned",
                    "One look-up in a table finds the bin, and each group or core has its own counters.",
                    Tuned},
                   {"tbb", "The same table, and a histogram for each thread.", Tbb}},
      .techniques = {{.id = "binary_search",
                      .advice = "search a sorted table by bisection, not from its start",
                      .cure = "binary_search",
                      .slow = "linear_search",
                      .where = usual},
                     {.id = "sum_first",
                      .advice = "count in local memory, and add each group's counts to the global ones once",
                      .cure = "local_histogram",
                      .slow = "binary_search",
                      .where = usual},
                     {.id = "look_up",
                      .advice = "replace a search with one look-up in a table, and count without sharing",
                      .cure = "tuned",
                      .slow = "local_histogram",
                      .where = usual}},
      .facts = {Standing("tuned", usual)},
  };
}

}  // namespace clgauge::families::atomics
