#pragma once

#include <thread>
#include <vector>

#include "layer/format/basics.h"

namespace clgauge::profile {

// A loader starts the drivers before it loads the layer, so the layer cannot tell that part of start-up from
// the program's own work before it. This notes when any process opens the folder that lists the drivers.
class DriverWatch {
 public:
  DriverWatch();
  ~DriverWatch();
  DriverWatch(const DriverWatch&) = delete;
  DriverWatch& operator=(const DriverWatch&) = delete;

  // The moments, by Now(). None if the folder cannot be watched.
  const std::vector<layer::Nanoseconds>& Stop();

 private:
  void Watch();

  int notifications_;
  int watch_;
  std::vector<layer::Nanoseconds> moments_;
  std::thread thread_;
};

}  // namespace clgauge::profile
