#include <array>

#include "families/launch_shapes.h"
#include "model/family.h"

namespace clgauge::families::banks {
namespace {

using std::uint32_t;

// In each round, a work-item reads a run of entries from one of the starts.
constexpr std::size_t kStarts = 64;
constexpr std::size_t kRun = 16;
constexpr std::size_t kEntries = kStarts + kRun;

std::size_t Rounds(const Device& device) { return device.is_simulator ? 2 : 32; }

DefaultPoints PointsFor(const Device& device) {
  const Sweep n{"n", {device.is_cpu() ? 1 << 13 : 1 << 19}};
  return {.key = Grid({n, {"stride", {32}}}), .further = Grid({n, {"stride", {1, 2, 8}}})};
}

// Of the work-items whose first round begins at each start.
std::array<uint32_t, kStarts> Checksums(std::span<const uint32_t> entries, std::size_t rounds) {
  std::array<uint32_t, kStarts> checksums{};
  for (std::size_t start = 0; start < kStarts; ++start) {
    for (std::size_t round = 0; round < rounds; ++round) {
      for (const uint32_t entry : entries.subspan((start + round) % kStarts, kRun)) {
        checksums[start] = checksums[start] * 31 + entry;
      }
    }
  }
  return checksums;
}

Problem ProblemAt(const Point& at, const Device& device) {
  const std::size_t n = at.Size("n");
  const auto oracle = [rounds = Rounds(device)](const Arrays& inputs) {
    return std::vector{ExpectEach<uint32_t>(
        "out", [checksums = Checksums(inputs.In<uint32_t>("entries"), rounds)](std::size_t i) {
          return Expected{static_cast<double>(checksums[i % kStarts])};
        })};
  };
  return {.buffers = {Input<uint32_t>("entries", kEntries, Uniform<uint32_t>(0, UINT32_MAX)),
                      Output<uint32_t>("out", n)},
          .oracle = oracle,
          .work = {.items = static_cast<double>(n * Rounds(device) * kRun), .item_name = "reads"}};
}

Method AtPitch(std::size_t pitch, const Point& at, const Device& device) {
  const std::size_t n = at.Size("n");
  const LocalMemory table{kEntries * pitch * sizeof(uint32_t)};
  return {.program = {Defines({{"STARTS", kStarts}, {"RUN", kRun}})},
          .steps = {Cover("look_up", {n}, {GroupSize(device)},
                          {"entries", "out", Int(n), Int(Rounds(device)), Int(pitch), table})}};
}

Method Conflicting(const Point& at, const Device& device) { return AtPitch(at.Size("stride"), at, device); }

Method Padded(const Point& at, const Device& device) { return AtPitch(at.Size("stride") | 1, at, device); }

}  // namespace

Family Describe() {
  return {
      .name = "banks",
      .question = "What does a stride in local memory cost?",
      .reading =
          "Neighbouring work-items read a table in local memory at addresses a stride apart, and the rates "
          "count "
          "those reads. A GPU cuts local memory into banks, each of which serves one address at a time. With "
          "32 "
          "banks, a stride of 2 halves the rate, and a stride of 32 makes all work-items queue at one bank. "
          "A "
          "CPU has no such banks, and shows no difference.",
      .axes = {{.name = "n", .meaning = "work-items, each of which makes 512 reads", .growth = 1},
               {.name = "stride",
                .meaning = "4-byte words between the reads of neighbouring work-items",
                .most = 64,
                .method_only = true}},
      .points = PointsFor,
      .problem = ProblemAt,
      .variants = {{"conflicting", "The table's entries lie exactly a stride apart.", Conflicting},
                   {"padded", "One unused word after each entry makes an even stride odd.", Padded}},
      .techniques = {{.id = "banks",
                      .advice = "pad the rows of a local array to an odd length",
                      .cure = "padded",
                      .slow = "conflicting",
                      .where = {{"stride", 32}}}},
  };
}

}  // namespace clgauge::families::banks
