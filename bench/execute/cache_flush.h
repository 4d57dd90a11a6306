#pragma once

#include <optional>

#include "execute/device_context.h"
#include "model/host_array.h"
#include "opencl/api.h"

namespace clgauge {

// Empties caches by reading more than they hold. Writing would leave lines for the timed work to write back.
class CacheFlusher {
 public:
  explicit CacheFlusher(DeviceContext& context) : context_(context) {}

  void FlushDevice();
  void FlushHost();

 private:
  DeviceContext& context_;
  cl::Buffer on_device_;
  cl::Kernel sweep_;
  std::optional<HostArray> on_host_;
};

}  // namespace clgauge
