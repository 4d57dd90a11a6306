#pragma once

#include <cstddef>
#include <string>

#include "model/case.h"

namespace clgauge {

// The driver has refused a launch. A family may be able to do with smaller groups.
class GroupTooLarge : public Unsupported {
 public:
  GroupTooLarge(const std::string& kernel, std::size_t group, std::size_t limit)
      : Unsupported("{} needs groups of {}, and its limit here is {}", kernel, group, limit), limit_(limit) {}

  std::size_t limit() const { return limit_; }

 private:
  std::size_t limit_;
};

// Throws Unsupported if the case is beyond the device, or beyond the memory that this process may use.
// Otherwise returns the larger of its shares of the device's memory and the host's. Allocates nothing.
double RequireFit(const Case& described, const Device& device);

}  // namespace clgauge
