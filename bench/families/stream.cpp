#include "reference/stream.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "families/memory_bound.h"
#include "model/family.h"

namespace clgauge::families::stream {
namespace {

using Word = std::uint32_t;

constexpr float kScale = 0.7F;
constexpr std::size_t kQuadsInFlight = 4;

// Where memory is short, the one array of a read or a write may still be made large enough to set a ceiling.
std::size_t LargestCount(std::string_view op, const Device& device) {
  const std::size_t least_bytes = std::bit_ceil(BeyondCacheBytes(device));
  const bool has_room = least_bytes < std::min(device.max_buffer_bytes, device.global_memory_bytes / 3);
  const bool has_one_array = op == "read" || op == "write";
  return std::max(LargeCountAlone(device), has_one_array && has_room ? least_bytes / sizeof(Word) : 0);
}

// A read repeats a small array until the launch no longer matters. An odd count loses no bits of the sum.
std::size_t Passes(std::size_t n, const Device& device) {
  const std::size_t most = device.is_simulator ? 3 : 65535;  // which any launch's second dimension can hold
  return std::min(LargeCountAlone(device) / n, most) | 1;
}

DefaultPoints PointsFor(const Device& device) {
  DefaultPoints points;
  for (const char* op : {"read", "write", "copy", "triad"}) {
    points.key.push_back({{"op", op}, {"n", LargestCount(op, device)}});
  }
  for (const std::size_t n : {1 << 12, 1 << 16, 1 << 20, 1 << 22, 1 << 24}) {
    if (n < LargeCountAlone(device)) points.further.push_back({{"op", "read"}, {"n", n}});
  }
  return points;
}

Work Moving(std::size_t elements, Traffic traffic, std::size_t flops = 0) {
  return {.bytes = static_cast<double>(elements * sizeof(float)),
          .flops = static_cast<double>(flops),
          .traffic = traffic,
          .sets_ceiling = true};
}

Problem Read(std::size_t n, std::size_t passes) {
  const auto oracle = [passes](const Arrays& inputs) {
    const auto in = inputs.In<Word>("in");
    const Word total = std::reduce(in.begin(), in.end()) * static_cast<Word>(passes);
    return std::vector{
        ExpectEach<Word>("total", [total](std::size_t) { return Expected{static_cast<double>(total)}; })};
  };
  return {.buffers = {Input<Word>("in", n, [](std::size_t, std::uint64_t bits) { return bits; }),
                      InOut<Word>("total", 1, [](std::size_t, std::uint64_t) { return 0; })},
          .oracle = oracle,
          .work = Moving(n * passes, Traffic::kRead)};
}

Problem Write(std::size_t n) {
  const auto oracle = [](const Arrays& /*inputs*/) {
    return std::vector{ExpectEach<Word>("out", [](std::size_t i) {
      return Expected{static_cast<double>(reference::stream::Scramble(static_cast<Word>(i)))};
    })};
  };
  return {.buffers = {Output<Word>("out", n)}, .oracle = oracle, .work = Moving(n, Traffic::kWrite)};
}

Problem Copy(std::size_t n) {
  const auto oracle = [](const Arrays& inputs) {
    return std::vector{
        ExpectEach<float>("out", [in = inputs.In<float>("in")](std::size_t i) { return Expected{in[i]}; })};
  };
  return {.buffers = {Input<float>("in", n, Uniform(0.0F, 1.0F)), Output<float>("out", n)},
          .oracle = oracle,
          .work = Moving(2 * n, Traffic::kCopy)};
}

Problem Triad(std::size_t n) {
  const auto oracle = [](const Arrays& inputs) {
    return std::vector{
        ExpectEach<float>("a", [b = inputs.In<float>("b"), c = inputs.In<float>("c")](std::size_t i) {
          const double value = b[i] + double{kScale} * c[i];
          return Expected{value, 2 * kRoundoff<float> * value};  // the product and the sum are rounded
        })};
  };
  return {.buffers = {Input<float>("b", n, Uniform(0.0F, 1.0F)), Input<float>("c", n, Uniform(0.0F, 1.0F)),
                      Output<float>("a", n)},
          .oracle = oracle,
          .work = Moving(3 * n, Traffic::kTriad, 2 * n)};
}

Problem ProblemAt(const Point& at, const Device& device) {
  const std::size_t n = at.Size("n");
  const std::string op = at.Word("op");
  if (op == "read") return Read(n, Passes(n, device));
  if (op == "write") return Write(n);
  return op == "copy" ? Copy(n) : Triad(n);
}

std::size_t BytesMoved(const Point& at, const Device& device) {
  return static_cast<std::size_t>(ProblemAt(at, device).work.bytes);
}

// Launches the point's kernel, `OP_shape`. A read takes more arguments.
Method Launching(const Point& at, const Device& device, const std::string& shape, const Extent& items,
                 const Extent& group, const std::vector<Argument>& for_read) {
  const std::size_t n = at.Size("n");
  const std::string op = at.Word("op");
  std::vector<Argument> arguments{"in", "total", Int(n)};
  arguments.insert(arguments.end(), for_read.begin(), for_read.end());
  if (op == "write") arguments = {"out", Int(n)};
  if (op == "copy") arguments = {"in", "out", Int(n)};
  if (op == "triad") arguments = {"b", "c", "a", Int(n), Float(kScale)};

  return {.program = {Defines({{"QUADS_IN_FLIGHT", kQuadsInFlight},
                               {"STREAMING_STORES", WantsStreamingStores(device, BytesMoved(at, device))}})},
          .steps = {Cover(op + "_" + shape, items, group, arguments)}};
}

Method Plain(const Point& at, const Device& device) {
  constexpr std::size_t kReadsPerItem = 64;
  const std::size_t n = at.Size("n");
  const std::size_t group = GroupSize(device);
  if (at.Word("op") != "read") return Launching(at, device, "plain", {n}, {group}, {});
  return Launching(at, device, "plain", {DivideUp(n, kReadsPerItem), Passes(n, device)}, {group, 1},
                   {Int(group * kReadsPerItem)});
}

Method Tuned(const Point& at, const Device& device) {
  constexpr std::size_t kBlocksPerGroup = 4;
  const std::size_t n = at.Size("n");
  const bool reads = at.Word("op") == "read";
  const std::size_t passes = reads ? Passes(n, device) : 1;
  if (device.is_cpu())
    return Launching(at, device, "lines", {CpuItems(device, n * passes)}, {1}, {Int(passes)});
  const std::size_t group = GroupSize(device);
  const std::size_t blocks = DivideUp(n, 4 * group * kQuadsInFlight) * passes;
  const std::size_t items = reads ? DivideUp(blocks, kBlocksPerGroup) * group : DivideUp(n, 4);
  return Launching(at, device, "quads", {items}, {group}, {Int(passes), Int(kBlocksPerGroup)});
}

Method Tbb(const Point& at, const Device& device) {
  namespace host = reference::stream;
  const std::size_t passes = Passes(at.Size("n"), device);
  const reference::Stores stores = HostStores(BytesMoved(at, device));
  return HostMethod([=, op = at.Word("op")](const Arrays& buffers) {
    if (op == "read") buffers.Out<Word>("total")[0] += host::TbbRead(buffers.In<Word>("in"), passes);
    if (op == "write") host::TbbWrite(buffers.Out<Word>("out"), stores);
    if (op == "copy") host::TbbCopy(buffers.In<float>("in"), buffers.Out<float>("out"), stores);
    if (op == "triad")
      host::TbbTriad(buffers.In<float>("b"), buffers.In<float>("c"), kScale, buffers.Out<float>("a"), stores);
  });
}

bool IsBeyondCache(const Point& at, const Device& device) {
  return at.Size("n") == LargestCount(at.Word("op"), device);
}

std::optional<Fact> Bandwidths(const Readings& readings) {
  Fact fact{"bandwidths"};
  std::vector<std::string> parts;
  for (const char* op : {"read", "write", "copy", "triad"}) {
    if (const std::optional<Reading> row = readings.Last("tuned", {{"op", op}})) {
      parts.push_back(fmt::format("{{{0}}} for {0}", op));
      fact.figures[op] = Figure::RateOf(*row);
    }
  }
  if (parts.empty()) return std::nullopt;
  fact.wording = fmt::format("On the largest arrays, the device reaches {}.", fmt::join(parts, ", "));
  return fact;
}

std::optional<Fact> CacheGain(const Readings& readings) {
  const std::vector<Reading> reads = readings.Series("tuned", {{"op", "read"}});
  if (reads.size() < 2) return std::nullopt;
  return Fact{"cache_gain",
              "Reading {small} again and again is {speedup} reading {large}.",
              {{"small", Figure::Bytes(reads.front().Size("n") * sizeof(Word))},
               {"large", Figure::Bytes(reads.back().Size("n") * sizeof(Word))},
               {"speedup", Figure::Speedup(reads.front(), reads.back())}}};
}

}  // namespace

Family Describe() {
  return {
      .name = "stream",
      .question = "What bandwidth does memory really give?",
      .reading =
          "The best rate of each operation on arrays beyond the caches is the memory ceiling, which other "
          "families are held against. Rates count the bytes that the program reads and writes. A read of a "
          "small array is repeated within one launch, so its rate falls in steps as n outgrows each cache.",
      .axes = {{.name = "op",
                .meaning = "sum an array, fill one, copy one, or compute a = b + scale * c",
                .words = {"read", "write", "copy", "triad"}},
               {.name = "n",
                .meaning = "4-byte elements in each array",
                .growth = 1,
                .test_values = {1, 3, 131, 9001}}},
      .points = PointsFor,
      .problem = ProblemAt,
      .variants =
          {{"plain", "Each access moves one 4-byte element.", Plain, {}, IsBeyondCache},
           {"tuned",
            "16-byte accesses on a GPU; on a CPU, long runs of whole cache lines and streaming stores.",
            Tuned},
           {"tbb", "Each thread walks four streams in vectors, with streaming stores.", Tbb}},
      .techniques = {{.id = "wide_accesses",
                      .advice = "move 16 bytes or more in each access",
                      .cure = "tuned",
                      .slow = "plain",
                      .where = {{"op", "copy"}}}},
      .facts = {Bandwidths, CacheGain},
  };
}

}  // namespace clgauge::families::stream
