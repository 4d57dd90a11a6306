#include "measure/device_clock.h"

#include <algorithm>

#include "support/units.h"

namespace clgauge {

void DeviceClock::Calibrate() {
  if (spin_) return;
  spin_.emplace(context_.session());
  trusts_events_ = spin_->EventsMatchWallClock();
  first_spin_seconds_ = spin_->WallSeconds();
  launch_seconds_ = spin_->EmptyLaunchSeconds();
}

bool DeviceClock::TrustsEvents() {
  Calibrate();
  return trusts_events_;
}

double DeviceClock::LaunchSeconds() {
  Calibrate();
  return launch_seconds_;
}

std::vector<std::string> DeviceClock::Warnings() {
  constexpr double kToleratedDrift = 1.2;
  std::vector<std::string> warnings;
  if (!spin_) return warnings;
  if (!trusts_events_) {
    warnings.emplace_back(
        "The driver's event times disagree with the wall clock, so kernels are timed by the wall clock, "
        "which includes the cost of a launch.");
  }
  const double slowdown = spin_->WallSeconds() / first_spin_seconds_;
  if (const double drift = std::max(slowdown, 1 / slowdown); drift >= kToleratedDrift) {
    warnings.push_back(fmt::format(
        "The device's clock rate drifted: a fixed loop ran {} {} at the end of the run than at its start.",
        FormatRatio(drift), slowdown > 1 ? "slower" : "faster"));
  }
  return warnings;
}

}  // namespace clgauge
