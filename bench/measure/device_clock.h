#pragma once

#include <optional>
#include <string>
#include <vector>

#include "execute/device_context.h"
#include "opencl/event_clock.h"

namespace clgauge {

// Finds out whether the device's event times can be believed, and whether its speed holds.
class DeviceClock {
 public:
  explicit DeviceClock(DeviceContext& context) : context_(context) {}

  bool TrustsEvents();

  // What a launch that does nothing takes, by the wall clock.
  double LaunchSeconds();

  // Why timings so far may be off. Looks whether the device still runs as fast as when it was first timed.
  std::vector<std::string> Warnings();

 private:
  void Calibrate();

  DeviceContext& context_;
  std::optional<opencl::SpinKernel> spin_;
  bool trusts_events_ = false;
  double first_spin_seconds_ = 0;
  double launch_seconds_ = 0;
};

}  // namespace clgauge
