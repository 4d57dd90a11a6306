#include "families/matmul.h"

#include "reference/matmul_oracle.h"

namespace clgauge::families::matmul {
namespace {

namespace host = reference::matmul;

DefaultPoints PointsFor(const Device& device) {
  if (device.is_cpu()) return {.key = Grid({{"n", {1024}}}), .further = Grid({{"n", {2048}}})};
  return {.key = Grid({{"n", {1024, 4096}}})};
}

Problem ProblemAt(const Point& at, const Device& /*device*/) {
  const std::size_t n = at.Size("n");
  const auto oracle = [n](const Arrays& inputs) {
    const auto judge = [oracle = host::Oracle(FactorsOf(inputs, n))](const HostArray& got) {
      const auto product = got.As<const float>();
      if (const auto bad = oracle.FirstMismatch(product)) {
        ThrowMismatch("c", bad->index, product[bad->index], {bad->wanted, bad->tolerance});
      }
      return Remarks();
    };
    return std::vector{Check{"c", judge}};
  };
  const auto signed_values = Uniform(-1.0F, 1.0F);
  return {.buffers = {Input<float>("a", n * n, signed_values), Input<float>("b", n * n, signed_values),
                      Output<float>("c", n * n)},
          .oracle = oracle,
          .work = {.bytes = static_cast<double>(3 * sizeof(float) * n * n),
                   .flops = 2 * std::pow(static_cast<double>(n), 3),
                   .shown = Rate::kFlops,
                   .precision = Precision::kF32}};
}

// One work-item for each element.
Method ByElement(const std::string& kernel, const Point& at, const Device& device) {
  const std::size_t n = at.Size("n");
  const std::size_t tile = device.max_group_size >= 256 ? 16 : 8;
  return {
      .program = {Defines({{"TILE", tile}})},
      .steps = {Launch{kernel, {RoundUp(n, tile), RoundUp(n, tile)}, {tile, tile}, {"a", "b", "c", Int(n)}}}};
}

Method Naive(const Point& at, const Device& device) { return ByElement("naive", at, device); }
Method Tiled(const Point& at, const Device& device) { return ByElement("tiled", at, device); }

template <auto kMultiply>
Method OnTheHost(const Point& at, const Device& /*device*/) {
  return HostMethod([n = at.Size("n")](const Arrays& buffers) {
    kMultiply(FactorsOf(buffers, n), buffers.Out<float>("c"));
  });
}

// "tuned is 1.10× as fast as openblas (n = 2048)."
Sentence Versus(const std::string& variant, const std::string& other) {
  return [=](const Readings& readings) -> std::string {
    const auto pair = readings.Pair(variant, other);
    if (!pair) return "";
    return fmt::format("{} is {} {} ({}).", variant,
                       DescribeSpeedup(pair->second.seconds / pair->first.seconds), other,
                       pair->first.Where());
  };
}

std::vector<Variant> Variants() {
  std::vector<Variant> variants = {
      {"naive",
       "The sample kernel: one work-item for each element, with a loop over k.",
       Naive,
       {},
       IsSmallOrOnGpu},
      {"tiled", "A group shares tiles of A and B through local memory.", Tiled, {}, IsSmallOrOnGpu},
      {"tuned", "Each work-item keeps a block of sums in registers, and reads packed copies of the factors.",
       Tuned},
      {"matrix_unit",
       "Three half-precision products on NVIDIA's matrix units. As accurate as single precision, for values "
       "down to 2^-16 of the largest in their row of A or column of B.",
       MatrixUnit},
      {"serial",
       "Three plain loops on one thread, the innermost along a row.",
       OnTheHost<host::Serial>,
       {},
       IsSmall},
      {"tbb", "Threads, vectors, and blocks for the registers and the cache.", OnTheHost<host::Tbb>}};
  std::ranges::move(Peers(), std::back_inserter(variants));
  return variants;
}

}  // namespace

Family Describe() {
  return {
      .name = "matmul",
      .question = "Why is the sample kernel for a matrix product slower than one CPU thread?",
      .reading =
          "The rate counts 2 n^3 operations, and the time includes any packing. naive loads two values for "
          "each multiply-add, and so does tiled, from a nearer memory. Only a block of sums in registers "
          "makes the arithmetic the limit. matrix_unit runs on other hardware than the compute ceiling does, "
          "so it has none. clblast and openblas are libraries, for comparison.",
      .axes = {{.name = "n",
                .meaning = "rows and columns of each matrix",
                .most = kLargestSide,
                .growth = 3,
                .test_values = {1, 3, 35}}},
      .points = PointsFor,
      .problem = ProblemAt,
      .variants = Variants(),
      .finding = {Versus("naive", "serial"),
                  Contrast("tiled", "naive", "a group reads each value from global memory only once"),
                  Contrast("tuned", "tiled",
                           "with the sums in registers, each load feeds many multiply-adds"),
                  Standing("tuned"), Versus("matrix_unit", "tuned"), Versus("tuned", "clblast"),
                  Versus("tbb", "openblas")},
  };
}

}  // namespace clgauge::families::matmul
