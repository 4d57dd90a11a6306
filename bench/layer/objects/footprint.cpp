#include "layer/objects/footprint.h"

#include <algorithm>
#include <array>
#include <new>
#include <tuple>

namespace clgauge::layer {
namespace {

using Pixels = std::array<std::size_t, 3>;

constexpr Pixels kOrigin{};

Pixels PixelsOf(const MemoryRecord& image) {
  return {image.width, image.height, std::max<std::size_t>({image.depth, image.layers, 1})};
}

std::optional<MemoryRecord> ShapeOfImage(const Memory& image) {
  if (image.type != CL_MEM_OBJECT_IMAGE2D && image.type != CL_MEM_OBJECT_IMAGE3D &&
      image.type != CL_MEM_OBJECT_IMAGE2D_ARRAY) {
    return std::nullopt;
  }
  const auto info = [&](cl_image_info name) {
    return Info<std::size_t>(driver.clGetImageInfo, image.handle, name);
  };
  const auto format = Info<cl_image_format>(driver.clGetImageInfo, image.handle, CL_IMAGE_FORMAT);
  MemoryRecord shape{.width = info(CL_IMAGE_WIDTH),
                     .height = info(CL_IMAGE_HEIGHT),
                     .depth = image.type == CL_MEM_OBJECT_IMAGE3D ? info(CL_IMAGE_DEPTH) : 0,
                     .layers = image.type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? info(CL_IMAGE_ARRAY_SIZE) : 0,
                     .channel_order = format.image_channel_order,
                     .channel_type = format.image_channel_data_type};
  shape.bytes = shape.width * shape.height * PixelsOf(shape)[2] * info(CL_IMAGE_ELEMENT_SIZE);
  return shape;
}

Obstacle ObstacleIn(const Argument& argument) {
  const Memory* memory = argument.memory.get();
  if (argument.kind == Argument::Kind::kUnknown || (memory != nullptr && memory->is_released))
    return Obstacle::kUnsupportedArgument;
  const bool is_stray =
      argument.kind == Argument::Kind::kSvmPointer && memory == nullptr && argument.handle() != nullptr;
  return is_stray ? Obstacle::kIndirectMemory : Obstacle::kNone;
}

// What an argument covers, with the rest of a sub-buffer's parent left out.
std::optional<Region> RegionOf(const Argument& argument) {
  const Memory& memory = *argument.memory;
  if (memory.handle == nullptr) return Region{argument.memory, 0, {memory.bytes}};
  if (memory.type == CL_MEM_OBJECT_BUFFER)
    return Region{memory.root == nullptr ? argument.memory : memory.root, memory.offset, {memory.bytes}};
  const std::optional<MemoryRecord> shape = ShapeOfImage(memory);
  return shape ? std::optional(Region{argument.memory, 0, *shape}) : std::nullopt;
}

OwnedMemory DuplicateImage(const Region& region, Chain& chain) {
  constexpr cl_mem_flags kKernelAccess = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
  cl_mem image = region.memory->handle;
  const MemoryRecord& shape = region.shape;
  const cl_image_format format{shape.channel_order, shape.channel_type};
  const cl_image_desc description{region.memory->type, shape.width, shape.height, shape.depth, shape.layers};
  const cl_mem_flags flags =
      Info<cl_mem_flags>(driver.clGetMemObjectInfo, image, CL_MEM_FLAGS) & kKernelAccess;
  OwnedMemory copy(driver.clCreateImage(chain.context(), flags, &format, &description, nullptr, nullptr));
  chain.Require(copy != nullptr);
  chain.Add([&](auto... events) {
    return driver.clEnqueueCopyImage(chain.queue(), image, copy.get(), kOrigin.data(), kOrigin.data(),
                                     PixelsOf(shape).data(), events...);
  });
  return copy;
}

}  // namespace

Footprint::Footprint(const KernelObject& object) : places(object.arguments.size()) {
  if (object.has_exec_info) obstacle = Obstacle::kIndirectMemory;
  if (PerProcess<Objects>::Get().has_unseen_arguments) obstacle = Obstacle::kUnsupportedArgument;
  std::vector<std::pair<Region, std::size_t>> covered;  // with the argument's index
  for (std::size_t i = 0; i < places.size() && obstacle == Obstacle::kNone; ++i) {
    const Argument& argument = object.arguments[i];
    obstacle = ObstacleIn(argument);
    if (obstacle != Obstacle::kNone || argument.memory == nullptr) continue;
    const std::optional<Region> region = RegionOf(argument);
    if (region) covered.emplace_back(*region, i);
    if (!region) obstacle = Obstacle::kUnsupportedArgument;
  }
  std::ranges::stable_sort(
      covered, {}, [](const auto& one) { return std::tuple(one.first.memory.get(), one.first.offset); });
  for (const auto& [own, i] : covered) {
    const bool overlaps = !regions.empty() && regions.back().memory == own.memory &&
                          own.offset < regions.back().offset + regions.back().shape.bytes;
    if (!overlaps) regions.push_back(own);
    Region& region = regions.back();
    Place place{regions.size() - 1, own.offset - region.offset, own.shape.bytes};
    region.shape.bytes = std::max(region.shape.bytes, place.offset + place.bytes);
    if (own.memory->handle == nullptr) {
      place.offset =
          static_cast<std::size_t>(static_cast<std::byte*>(object.arguments[i].handle()) - own.memory->host);
      place.bytes -= place.offset;
    }
    places[i] = place;
  }
}

std::size_t Footprint::bytes() const {
  std::size_t sum = 0;
  for (const Region& region : regions) sum += region.shape.bytes;
  return sum;
}

OwnedMemory Duplicate(const Region& region, Chain& chain) {
  if (region.shape.width > 0) return DuplicateImage(region, chain);
  const Memory& memory = *region.memory;
  // A buffer over shared virtual memory has that memory as its storage.
  const OwnedMemory over_svm(
      memory.handle != nullptr
          ? nullptr
          : driver.clCreateBuffer(chain.context(), CL_MEM_USE_HOST_PTR, memory.bytes, memory.host, nullptr));
  cl_mem source = memory.handle != nullptr ? memory.handle : over_svm.get();
  OwnedMemory copy(
      driver.clCreateBuffer(chain.context(), CL_MEM_READ_WRITE, region.shape.bytes, nullptr, nullptr));
  chain.Require(source != nullptr && copy != nullptr);
  chain.Add([&](auto... events) {
    return driver.clEnqueueCopyBuffer(chain.queue(), source, copy.get(), region.offset, 0, region.shape.bytes,
                                      events...);
  });
  return copy;
}

void ReadInto(std::string& contents, cl_mem copy, const MemoryRecord& shape, Chain& chain) {
  try {
    if (chain.is_sound()) contents.resize(shape.bytes);
  } catch (const std::bad_alloc&) {
    chain.Require(false);
  }
  chain.Add([&](auto... events) {
    return shape.width == 0
               ? driver.clEnqueueReadBuffer(chain.queue(), copy, CL_FALSE, 0, shape.bytes, contents.data(),
                                            events...)
               : driver.clEnqueueReadImage(chain.queue(), copy, CL_FALSE, kOrigin.data(),
                                           PixelsOf(shape).data(), 0, 0, contents.data(), events...);
  });
}

}  // namespace clgauge::layer
