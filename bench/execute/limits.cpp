#include "execute/limits.h"

#include "execute/memory.h"
#include "model/point.h"
#include "support/host.h"
#include "support/units.h"

namespace clgauge {
namespace {

void RequireAtMost(std::size_t needed, std::size_t limit, std::string_view what, std::string_view whose) {
  if (needed <= limit) return;
  throw Unsupported("too large: {} {}, and {} {}", what, FormatBytes(static_cast<double>(needed)), whose,
                    FormatBytes(static_cast<double>(limit)));
}

void RequireMemory(const Case& described, const Device& device) {
  const Method& method = described.method;
  std::size_t on_device = 0;
  std::size_t on_host = described.problem.oracle_bytes;
  for (const Buffer& buffer : described.AllBuffers()) {
    if (buffer.count > static_cast<std::size_t>(kLargestIndex)) {
      throw Unsupported("too large: {} has {} elements, beyond 32-bit indices", buffer.name, buffer.count);
    }
    const bool is_on_host = method.IsOnHost() || method.placed_on_host.contains(buffer.name);
    if (buffer.role != Role::kScratch || is_on_host) on_host += buffer.bytes();
    if (buffer.role == Role::kInOut) on_host += buffer.bytes();  // as filled, and as the run left it
    if (is_on_host) continue;
    if (buffer.image && !device.has_images) throw Unsupported("the device has no images");
    const std::size_t bytes = buffer.bytes() + 2 * CanaryBytes(device);
    RequireAtMost(bytes, device.max_buffer_bytes, buffer.name + " takes", "the device's largest buffer is");
    on_device += bytes;
  }
  RequireAtMost(on_device, device.global_memory_bytes, "the buffers take", "the device has");
  if (device.shares_host_memory) on_host += on_device;
  // Read once, so that what earlier rows hold does not count against later ones.
  static const std::size_t usable = AvailableHostMemory() / 10 * 9;
  RequireAtMost(on_host, usable, "the buffers and their host copies take", "the host can spare");
}

void RequireGroup(const Launch& launch, const Device& device) {
  if (Volume(launch.local) > device.max_group_size) {
    throw Unsupported("{} needs groups of {}, and the device's limit is {}", launch.kernel,
                      Volume(launch.local), device.max_group_size);
  }
  std::size_t local_bytes = 0;
  for (const Argument& argument : launch.arguments) {
    if (const auto* local = std::get_if<LocalMemory>(&argument)) local_bytes += local->bytes;
  }
  RequireAtMost(local_bytes, device.local_memory_bytes, launch.kernel + "'s local memory takes",
                "the device has");
}

}  // namespace

void RequireFit(const Case& described, const Device& device) {
  RequireMemory(described, device);
  for (const Launch* launch : described.method.Launches()) RequireGroup(*launch, device);
}

}  // namespace clgauge
