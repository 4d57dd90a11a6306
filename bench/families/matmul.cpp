#include "families/matmul.h"

#include <algorithm>
#include <cmath>

#include "families/launch_shapes.h"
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
  const std::size_t tile = SquareGroupSide(device);
  return {.program = {Defines({{"TILE", tile}})},
          .steps = {Cover(kernel, {n, n}, {tile, tile}, {"a", "b", "c", Int(n)})}};
}

Method Naive(const Point& at, const Device& device) { return ByElement("naive", at, device); }
Method Tiled(const Point& at, const Device& device) { return ByElement("tiled", at, device); }

template <auto kMultiply>
Method OnTheHost(const Point& at, const Device& /*device*/) {
  return HostMethod([n = at.Size("n")](const Arrays& buffers) {
    kMultiply(FactorsOf(buffers, n), buffers.Out<float>("c"));
  });
}

std::vector<Variant> Variants() {
  std::vector<Variant> variants = {
      {"naive",
       "The textbook kernel: each work-item computes one element, in a loop along a row of A.",
       Naive,
       {},
       IsSmallOrOnGpu},
      {"tiled",
       "A group copies square pieces of A and B to local memory, and its work-items share them.",
       Tiled,
       {},
       IsSmallOrOnGpu},
      {"tuned", "Each work-item keeps a block of sums in registers, and loads ahead of its arithmetic.",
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

Method Tuned(const Point& at, const Device& device) {
  return device.is_cpu() ? TunedForCpu(at.Size("n"), device) : TunedForGpu(at.Size("n"), device);
}

Family Describe() {
  return {
      .name = "matmul",
      .question = "How far is the textbook kernel for a matrix product from what the device can do?",
      .reading =
          "Every row multiplies two n by n matrices, which counts as 2 n^3 operations. naive loads two "
          "values for each multiply-add, so it waits for memory. tiled loads as many, but from local memory, "
          "which is nearer. tuned keeps a block of results in registers, so that each loaded value is used "
          "many times, and only then does arithmetic set the pace. matrix_unit runs on separate hardware for "
          "matrices, so the compute ceiling does not apply to it. clblast and openblas are libraries, for "
          "comparison. Times include any rearranging of the inputs.",
      .axes = {{.name = "n",
                .meaning = "rows and columns of each matrix",
                .most = kLargestSide,
                .growth = 3,
                .test_values = {1, 3, 35}}},
      .points = PointsFor,
      .problem = ProblemAt,
      .variants = Variants(),
      .techniques =
          {{.id = "tiles",
            .advice = "load tiles into local memory, so that a group reads each value only once",
            .cure = "tiled",
            .slow = "naive"},
           {.id = "register_blocks",
            .advice =
                "compute a block of results in each work-item, so that each load feeds many multiply-adds",
            .cure = "tuned",
            .slow = "tiled"}},
      .facts = {Versus("naive", "serial"), Standing("tuned"), Versus("matrix_unit", "tuned"),
                Versus("tuned", "clblast"), Versus("tbb", "openblas")},
  };
}

}  // namespace clgauge::families::matmul
