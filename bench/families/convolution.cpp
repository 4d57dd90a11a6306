#include "reference/convolution.h"

#include <cmath>
#include <functional>
#include <numeric>

#include "families/memory_bound.h"
#include "model/family.h"

namespace clgauge::families::convolution {
namespace {

namespace host = reference::convolution;

constexpr std::size_t kSmallSide = 1024;
constexpr std::size_t kSmallMask = 3;  // so little arithmetic that it is never the limit
constexpr std::size_t kLargeMask = 7;

DefaultPoints PointsFor(const Device& device) {
  // Arithmetic limits the large mask, so a smaller image shows the same in less time.
  const std::size_t for_large_mask = device.is_cpu() ? RoundSide(device) : RoundSide(device) / 2;
  return {
      .key = {{{"n", LargeSide(device)}, {"mask", kSmallMask}}},
      .further = {{{"n", kSmallSide}, {"mask", kSmallMask}}, {{"n", for_large_mask}, {"mask", kLargeMask}}}};
}

host::Filter FilterOf(const Point& at, const Arrays& buffers) {
  return {.n = static_cast<std::ptrdiff_t>(at.Size("n")),
          .mask = static_cast<std::ptrdiff_t>(at.Size("mask")),
          .image = buffers.In<float>("image"),
          .weights = buffers.In<float>("weights")};
}

std::vector<Check> Checks(const host::Filter& filter) {
  const HostArray exact(filter.image.size_bytes());
  host::Oracle(filter, exact.As<float>());
  // Pixels are below 1, so no partial sum exceeds the weights' magnitudes. In any order, a term passes
  // through at most one rounding for each weight, and the oracle adds its own.
  const double magnitude = std::transform_reduce(filter.weights.begin(), filter.weights.end(), 0.0,
                                                 std::plus(), [](float weight) { return std::abs(weight); });
  const double tolerance = static_cast<double>(filter.weights.size() + 1) * kRoundoff<float> * magnitude;
  return {ExpectEach<float>("out", [=](std::size_t i) { return Expected{exact.As<float>()[i], tolerance}; })};
}

Problem ProblemAt(const Point& at, const Device& /*device*/) {
  const std::size_t pixels = at.Size("n") * at.Size("n");
  const std::size_t weights = at.Size("mask") * at.Size("mask");
  const bool is_small_mask = at.Size("mask") <= kSmallMask;
  return {.buffers = {Input<float>("image", pixels, Uniform(0.0F, 1.0F)),
                      Input<float>("weights", weights, Uniform(-1.0F, 1.0F)), Output<float>("out", pixels)},
          .oracle = [at](const Arrays& inputs) { return Checks(FilterOf(at, inputs)); },
          .work = {.bytes = static_cast<double>(GridCopyBytes(at.Size("n"))),
                   .flops = static_cast<double>(2 * pixels * weights),
                   .traffic = Traffic::kCopy,
                   .precision = is_small_mask ? std::nullopt : std::optional(Precision::kF32)},
          .oracle_bytes = pixels * sizeof(float)};
}

// More rows at once share more loads, which a mask needs once arithmetic limits it. They must fit in
// registers, and on a GPU their unrolled code must fit the instruction cache.
std::size_t RowsAtOnce(const Point& at, const Device& device) {
  const std::size_t mask = at.Size("mask");
  if (mask <= kSmallMask) return 4;
  if (device.is_cpu()) return device.float_vector_width >= kLineFloats ? 2 : 1;
  if (mask > kLargeMask) return 4;
  return at.Size("n") % 4 == 0 ? 9 : 8;  // skewed rows come in fours
}

// It includes `naive`, so that one build serves both variants.
Program ProgramFor(const Point& at, const Device& device) {
  const std::size_t n = at.Size("n");
  const std::string block = Defines({{"MASK", at.Size("mask")}, {"ROWS", RowsAtOnce(at, device)}});
  if (!device.is_cpu()) return {block + Defines({{"SKEW", n % 4}}), {"convolution_gpu.cl"}};
  const bool beyond_cache = WantsStreamingStores(device, GridCopyBytes(n));
  const bool staggered = beyond_cache && n % kLineFloats != 0 && at.Size("mask") <= kSmallMask;
  const bool lines_align = staggered || n % kLineFloats == 0;
  return {block + Defines({{"STAGGERED", staggered}, {"STREAMING_STORES", beyond_cache && lines_align}}),
          {"convolution_cpu.cl"}};
}

Method Naive(const Point& at, const Device& device) {
  const std::size_t n = at.Size("n");
  const std::size_t side = SquareGroupSide(device);
  return {.program = ProgramFor(at, device),
          .steps = {Cover("naive", {n, n}, {side, side},
                          {"image", "weights", "out", Int(n), Int(at.Size("mask"))})}};
}

Method Tuned(const Point& at, const Device& device) {
  const std::size_t n = at.Size("n");
  const std::vector<Argument> arguments{"image", "weights", "out", Int(n)};
  return {.program = ProgramFor(at, device),
          .steps = {device.is_cpu()
                        ? Launch{"filter_lines", {CpuItems(device, n * n)}, {1}, arguments}
                        : CoverWithQuads("filter_quads", n, RowsAtOnce(at, device), device, arguments)}};
}

Method Serial(const Point& at, const Device& /*device*/) {
  return HostMethod(
      [at](const Arrays& buffers) { host::Serial(FilterOf(at, buffers), buffers.Out<float>("out")); });
}

Method Tbb(const Point& at, const Device& /*device*/) {
  return HostMethod([at, stores = HostStores(GridCopyBytes(at.Size("n")))](const Arrays& buffers) {
    host::Tbb(FilterOf(at, buffers), buffers.Out<float>("out"), stores);
  });
}

bool IsSmall(const Point& at, const Device& /*device*/) { return at.Size("n") <= kSmallSide; }
bool UnlessLargeMaskOnCpu(const Point& at, const Device& device) {
  return !device.is_cpu() || at.Size("mask") <= kSmallMask;
}

}  // namespace

Family Describe() {
  const Point small_mask{{"mask", kSmallMask}};
  return {
      .name = "convolution",
      .question = "How fast can an image be filtered with a small mask of weights?",
      .reading =
          "Each pixel of the result is a weighted sum of the pixels around it. Rates count one read and one "
          "write of every pixel. A 3×3 mask takes so little arithmetic that it should cost no more than a "
          "copy. A 7×7 one takes 49 multiply-adds a pixel, so arithmetic can be the limit too. The share of "
          "the ceiling is by whichever of the two limits is lower.",
      .axes = {{.name = "n",
                .meaning = "pixels along each side of the image",
                .most = kLargestSide,
                .growth = 2,
                .test_values = {1, 53}},
               {.name = "mask",
                .meaning = "weights along each side of the mask",
                .most = host::kLargestMask,
                .test_values = {2, 3}}},
      .points = PointsFor,
      .problem = ProblemAt,
      .variants = {{"naive",
                    "One pixel for each work-item, with a load and a check of the border for each weight.",
                    Naive,
                    {},
                    UnlessLargeMaskOnCpu},
                   {"tuned",
                    "The mask's size is a constant, and neighbouring pixels share their loads in registers.",
                    Tuned},
                   {"serial", "Four plain loops on one thread.", Serial, {}, IsSmall},
                   {"tbb", "Vectors on all cores, with one load of each row for all of the mask's columns.",
                    Tbb}},
      .techniques =
          {{.id = "register_blocks",
            .advice =
                "compute several neighbouring results in each work-item, so that they share their loads",
            .cure = "tuned",
            .slow = "naive",
            .where = small_mask}},
      .facts = {Standing("tuned", small_mask)},
  };
}

}  // namespace clgauge::families::convolution
