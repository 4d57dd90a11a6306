#include "reference/arrays.h"

#include <algorithm>

#include "families/launch_shapes.h"
#include "model/family.h"
#include "reference/congruence.h"

namespace clgauge::families::arrays {
namespace {

using reference::arrays::Shape;
using std::uint32_t;

constexpr std::size_t kLongestInRegisters = 64;
constexpr std::size_t kCpuBatch = 32;  // items for each work-item of `tuned`

uint32_t Updates(const Device& device) {
  if (device.is_simulator) return 32;
  return IsSmallGpu(device) ? 128 : 2048;
}

Shape ShapeAt(const Point& at, const Device& device) {
  return {.length = static_cast<uint32_t>(at.Size("length")), .updates = Updates(device)};
}

DefaultPoints PointsFor(const Device& device) {
  const Sweep items{"items", {device.is_cpu() ? 1 << 12 : 1 << 18}};
  const Points all = Grid({items, {"index", {"uniform", "random"}}, {"length", {16, 256}}});
  if (device.is_cpu())
    return {.key = Grid({items, {"index", {"uniform"}}, {"length", {256}}}), .further = all};
  return {.key = Grid({items, {"index", {"random"}}, {"length", {16, 256}}}), .further = all};
}

Problem ProblemAt(const Point& at, const Device& device) {
  const std::size_t items = at.Size("items");
  const Shape shape = ShapeAt(at, device);
  const auto seed = [uniform = at.Word("index") == "uniform"](std::size_t /*item*/, std::uint64_t bits) {
    return uniform ? 1 : bits;
  };
  const auto oracle = [=](const Arrays& inputs) {
    std::vector<uint32_t> checksums(items);
    const auto seeds = inputs.In<uint32_t>("seeds");
    const auto keys = inputs.In<uint32_t>("keys");
    reference::ForRanges(items, 64, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i)
        checksums[i] = reference::arrays::Oracle(shape, seeds[i], keys[i]);
    });
    return std::vector{ExpectEach<uint32_t>("checksums", [checksums = std::move(checksums)](std::size_t i) {
      return Expected{static_cast<double>(checksums[i])};
    })};
  };
  return {.buffers = {Input<uint32_t>("seeds", items, seed),
                      Input<uint32_t>("keys", items, Uniform<uint32_t>(0, UINT32_MAX)),
                      Output<uint32_t>("checksums", items)},
          .oracle = oracle,
          .work = {.items = static_cast<double>(items) * shape.updates, .item_name = "updates"},
          .oracle_bytes = items * sizeof(uint32_t)};
}

// A CPU runs a group's work-items in turn, so a wider table would only spread each array over more lines.
std::size_t FullGroup(const Device& device) { return GroupSize(device, device.is_cpu() ? 16 : 128); }

std::size_t TableColumns(const Point& at, const Device& device) {
  return GroupSize(device, FullGroup(device), at.Size("length") * sizeof(uint32_t));
}

// Of `tuned` on a GPU: the arrays in a group's table, and the work-items that share each. Short arrays leave
// room for enough work-items as it is.
Extent SharingGroup(const Point& at, const Device& device) {
  const std::size_t columns = GroupSize(device, 32, at.Size("length") * sizeof(uint32_t));
  const std::size_t wanted = std::clamp<std::size_t>(at.Size("length") / 16, 2, 8);
  return {columns, GroupSize(device, columns * wanted) / columns};
}

bool FitsRegisters(const Point& at, const Device& /*device*/) {
  return at.Size("length") <= kLongestInRegisters;
}

Method Launching(const std::string& kernel, const Extent& work_items, const Extent& group, const Point& at,
                 const Device& device, const std::vector<Argument>& more = {}) {
  const Shape shape = ShapeAt(at, device);
  std::vector<Argument> arguments{"seeds", "keys", "checksums", Int(at.Size("items")), Int(shape.updates)};
  arguments.insert(arguments.end(), more.begin(), more.end());
  return {.program = {Defines({{"LENGTH", shape.length},
                               {"FITS_REGISTERS", FitsRegisters(at, device)},
                               {"COLUMNS", TableColumns(at, device)},
                               {"ON_CPU", device.is_cpu()},
                               {"SHARED_COLUMNS", SharingGroup(at, device).front()},
                               {"BATCH", kCpuBatch}})},
          .steps = {Cover(kernel, work_items, group, arguments)}};
}

Method InGlobal(const Point& at, const Device& device) {
  Method method = Launching("in_global", {at.Size("items")}, {FullGroup(device)}, at, device, {"arrays"});
  method.buffers = {Scratch<uint32_t>("arrays", at.Size("items") * at.Size("length"))};
  return method;
}

Method InPrivate(const Point& at, const Device& device) {
  return Launching("in_private", {at.Size("items")}, {FullGroup(device)}, at, device);
}

Method Unrolled(const Point& at, const Device& device) {
  return Launching("unrolled", {at.Size("items")}, {FullGroup(device)}, at, device);
}

Method InLocal(const Point& at, const Device& device) {
  return Launching("in_local", {at.Size("items")}, {TableColumns(at, device)}, at, device);
}

Method Tuned(const Point& at, const Device& device) {
  const std::size_t items = at.Size("items");
  if (device.is_cpu()) return Launching("in_vectors", {DivideUp(items, kCpuBatch)}, {1}, at, device);
  const Extent group = SharingGroup(at, device);
  const reference::Congruence leap = reference::kRandomStep.Repeated(group.back());
  return Launching("shared_columns", {items, group.back()}, group, at, device,
                   {Int(leap.multiplier), Int(leap.increment)});
}

Method Tbb(const Point& at, const Device& device) {
  return HostMethod([shape = ShapeAt(at, device)](const Arrays& buffers) {
    reference::arrays::Tbb(shape, buffers.In<uint32_t>("seeds"), buffers.In<uint32_t>("keys"),
                           buffers.Out<uint32_t>("checksums"));
  });
}

}  // namespace

Family Describe() {
  return {
      .name = "arrays",
      .question = "Where should a work-item's array live?",
      .reading =
          "Each work-item adds to an array of its own, and the rates count those updates. A private array "
          "with a computed index cannot stay in registers: a GPU keeps it in global memory, where it is "
          "cheap only while neighbours use the same index and the arrays fit in cache. Local memory takes "
          "any index at one price, but long arrays leave room for few work-items.",
      .axes = {{.name = "items", .meaning = "work-items, each with its own array", .growth = 1},
               {.name = "index",
                .meaning = "whether all work-items use the same index at a step, or each its own",
                .words = {"uniform", "random"}},
               {.name = "length", .meaning = "32-bit elements in each array", .most = 4096}},
      .points = PointsFor,
      .problem = ProblemAt,
      .variants = {{"global", "The array is the work-item's slice of a buffer.", InGlobal},
                   {"private", "The array is a variable of the kernel.", InPrivate},
                   {"unrolled",
                    "A private array whose every index is a constant, so that it stays in registers.",
                    Unrolled,
                    {},
                    FitsRegisters},
                   {"local", "The array is a column of the group's table in local memory.", InLocal},
                   {"tuned",
                    "On a GPU, several work-items share each array in local memory; on a CPU, each lane of a "
                    "vector has one.",
                    Tuned},
                   {"tbb", "Each thread runs 32 items at once, in vectors where their indices agree.", Tbb}},
      .techniques = {{.id = "local_array",
                      .advice = "keep an array that each work-item indexes differently in local memory",
                      .cure = "local",
                      .slow = "private",
                      .where = {{"index", "random"}},
                      .on = Devices::kGpus},
                     {.id = "register_array",
                      .advice = "unroll the loops over a short private array, so that it stays in registers",
                      .cure = "unrolled",
                      .slow = "private",
                      .where = {{"index", "random"}},
                      .on = Devices::kGpus},
                     {.id = "vectors",
                      .advice = "give each work-item several items, one in each lane of a vector type",
                      .cure = "tuned",
                      .slow = "private",
                      .where = {{"index", "uniform"}},
                      .on = Devices::kCpus}},
      .facts = {Versus("local", "private", {{"index", "uniform"}}),
                Versus("global", "private", {{"index", "random"}}), Standing("tuned", {{"index", "random"}})},
  };
}

}  // namespace clgauge::families::arrays
