#pragma once

#include "opencl/session.h"

namespace clgauge::opencl {

// From the start of one command to the end of another, as the driver says. It can be zero or negative.
double SecondsBetween(const cl::Event& first, const cl::Event& last);

// Whether events could truly have taken this long inside that much wall time.
bool IsPlausible(double event_seconds, double wall_seconds);

// A kernel of one work-item that only spins, so that its time depends on the device's clock rate alone.
class SpinKernel {
 public:
  explicit SpinKernel(Session& session);

  // Lengthens the spin until its events and the wall clock agree, or plainly do not.
  bool EventsMatchWallClock();

  // The least wall time of a few spins, each as long as the last one above.
  double WallSeconds();

  // The typical wall time of a launch that does not spin at all.
  double EmptyLaunchSeconds();

 private:
  struct Times {
    double events = 0;
    double wall = 0;
  };

  Times Launch();
  Times Fastest();

  cl::CommandQueue queue_;
  cl::Kernel kernel_;
  cl::Buffer sink_;
  cl_uint rounds_ = 1 << 10;
};

}  // namespace clgauge::opencl
