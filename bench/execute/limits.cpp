#include "execute/limits.h"

#include <algorithm>

#include "execute/poison.h"
#include "model/point.h"
#include "support/host.h"
#include "support/units.h"

namespace clgauge {
namespace {

// Returns the share that is needed.
double RequireAtMost(std::size_t needed, std::size_t limit, std::string_view what, std::string_view whose) {
  if (needed <= limit) return static_cast<double>(needed) / static_cast<double>(limit);
  throw Unsupported("too large: {} {}, and {} {}", what, FormatBytes(static_cast<double>(needed)), whose,
                    FormatBytes(static_cast<double>(limit)));
}

double RequireMemory(const Case& described, const Device& device) {
  const Method& method = described.method;
  std::size_t on_device = 0;
  std::size_t on_host = described.problem.oracle_bytes;
  for (const Buffer& buffer : described.AllBuffers()) {
    if (buffer.count > static_cast<std::size_t>(kLargestIndex)) {
      throw Unsupported("too large: {} has {} elements, beyond 32-bit indices", buffer.name, buffer.count);
    }
    if (buffer.view) continue;
    const bool is_on_host = method.IsOnHost() || method.placed_on_host.contains(buffer.name);
    if (buffer.role != Role::kScratch || is_on_host) on_host += buffer.bytes();
    if (buffer.role == Role::kInOut) on_host += buffer.bytes();  // as filled, and as the run left it
    if (is_on_host) continue;
    if (buffer.image && !device.has_images) throw Unsupported("the device has no images");
    const std::size_t bytes = buffer.bytes() + 2 * CanaryBytes(device);
    RequireAtMost(bytes, device.max_buffer_bytes, buffer.name + " takes", "the device's largest buffer is");
    on_device += bytes * (buffer.role == Role::kInOut ? method.batch : 1);
  }
  const double device_share =
      RequireAtMost(on_device, device.global_memory_bytes, "the buffers take", "the device has");
  if (device.shares_host_memory) on_host += on_device;
  // Read once, so that what earlier rows hold does not count against later ones.
  static const std::size_t usable = AvailableHostMemory() / 10 * 9;
  return std::max(device_share, RequireAtMost(on_host, usable, "the buffers and their host copies take",
                                              "the host can spare"));
}

void RequireLanguage(const Method& method, const Device& device) {
  if (method.IsOnHost()) return;
  if (device.opencl_version < 120) {
    throw Unsupported("needs OpenCL 1.2, and the device has {}.{}", device.opencl_version / 100,
                      device.opencl_version / 10 % 10);
  }
  const bool is_built_in = method.UsesProgram() && method.program.texts.empty();
  if (is_built_in && !device.has_full_arithmetic) {
    throw Unsupported("needs 64-bit integers, NaN and rounding to nearest, which this embedded device lacks");
  }
}

void RequireLocalArguments(const Launch& launch, const Device& device) {
  std::size_t local_bytes = 0;
  for (const Argument& argument : launch.arguments) {
    if (const auto* local = std::get_if<LocalMemory>(&argument)) local_bytes += local->bytes;
  }
  RequireAtMost(local_bytes, device.local_memory_bytes, launch.kernel + "'s local memory takes",
                "the device has");
}

}  // namespace

double RequireFit(const Case& described, const Device& device) {
  RequireLanguage(described.method, device);
  for (const Launch* launch : described.method.Launches()) RequireLocalArguments(*launch, device);
  return RequireMemory(described, device);
}

}  // namespace clgauge
