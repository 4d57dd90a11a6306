#include "reference/layout.h"

#include <algorithm>
#include <bit>

#include "families/memory_bound.h"
#include "model/family.h"

namespace clgauge::families::layout {
namespace {

// Of Particle in kernels/layout.cl.
constexpr std::size_t kFields = 8;
constexpr std::size_t kMass = 0;
constexpr std::size_t kSpeed = 1;

constexpr std::size_t kUsefulBytes =
    3 * sizeof(float);  // of one particle: two fields read, and a result written

// Even the useful bytes should be beyond the caches, as far as the structs leave room.
DefaultPoints PointsFor(const Device& device) {
  const std::size_t room = std::min(device.max_buffer_bytes / 2, device.global_memory_bytes / 4);
  const std::size_t wanted = RoundUp(BeyondCacheBytes(device) / kUsefulBytes, 1 << 20);
  return {.key = Grid({{"n", {std::min(wanted, std::bit_floor(room) / (kFields * sizeof(float)))}}})};
}

// Both layouts hold the same particles.
float FieldOf(std::size_t particle, std::size_t field) {
  return static_cast<float>(1 + UnitInterval(RandomBits(0, particle * kFields + field)));
}

Buffer FieldArray(const std::string& name, std::size_t field, std::size_t n) {
  return Input<float>(name, n, [field](std::size_t i, std::uint64_t /*bits*/) { return FieldOf(i, field); });
}

Problem ProblemAt(const Point& at, const Device& /*device*/) {
  const std::size_t n = at.Size("n");
  const auto oracle = [](const Arrays& inputs) {
    return std::vector{ExpectEach<float>(
        "momenta", [masses = inputs.In<float>("masses"), speeds = inputs.In<float>("speeds")](std::size_t i) {
          const double momentum = double{masses[i]} * speeds[i];
          return Expected{momentum, kRoundoff<float> * momentum};  // one rounding
        })};
  };
  return {.buffers = {FieldArray("masses", kMass, n), FieldArray("speeds", kSpeed, n),
                      Output<float>("momenta", n)},
          .oracle = oracle,
          .work = {.bytes = static_cast<double>(n * kUsefulBytes), .traffic = Traffic::kTriad}};
}

Method Structs(const Point& at, const Device& device) {
  const std::size_t n = at.Size("n");
  const auto interleaved = [](std::size_t i, std::uint64_t /*bits*/) {
    return FieldOf(i / kFields, i % kFields);
  };
  return {.program = StreamingProgram(device, n * kUsefulBytes),
          .buffers = {Input<float>("particles", n * kFields, interleaved)},
          .steps = {Cover("structs", {n}, {GroupSize(device)}, {"particles", "momenta", Int(n)})}};
}

Method SeparateArrays(const Point& at, const Device& device) {
  const std::size_t n = at.Size("n");
  return {.program = StreamingProgram(device, n * kUsefulBytes),
          .steps = {Cover("arrays", {n}, {GroupSize(device)}, {"masses", "speeds", "momenta", Int(n)})}};
}

Method Tuned(const Point& at, const Device& device) {
  const std::size_t n = at.Size("n");
  return {.program = StreamingProgram(device, n * kUsefulBytes),
          .steps = {InQuadsOrLines(n, device, {"masses", "speeds", "momenta", Int(n)})}};
}

Method Tbb(const Point& at, const Device& /*device*/) {
  return HostMethod([stores = HostStores(at.Size("n") * kUsefulBytes)](const Arrays& buffers) {
    reference::layout::Tbb(buffers.In<float>("masses"), buffers.In<float>("speeds"),
                           buffers.Out<float>("momenta"), stores);
  });
}

}  // namespace

Family Describe() {
  return {
      .name = "layout",
      .question = "Should data be an array of structs, or an array for each field?",
      .reading =
          "A particle has eight floats, of which the kernel reads two. The rates count only those and the "
          "result, 12 bytes in all. An array of structs makes memory deliver 36, so it can reach a third of "
          "the "
          "ceiling at best. The more of its fields a kernel uses, the less the layout matters.",
      .axes = {{.name = "n",
                .meaning = "particles",
                .most = kLargestIndex / kFields,
                .growth = 1,
                .test_values = {1, 3, 131, 9001}}},
      .points = PointsFor,
      .problem = ProblemAt,
      .variants = {{"structs", "One array, with the fields of each particle side by side.", Structs},
                   {"arrays", "A separate array for each field.", SeparateArrays},
                   {"tuned", "Separate arrays, in 16-byte accesses on a GPU and whole cache lines on a CPU.",
                    Tuned},
                   {"tbb", "Each thread streams through its share of separate arrays, in vectors.", Tbb}},
      .techniques = {{.id = "layout",
                      .advice = "keep each field in an array of its own, not in an array of structs",
                      .cure = "arrays",
                      .slow = "structs"}},
      .facts = {Standing("tuned")},
  };
}

}  // namespace clgauge::families::layout
