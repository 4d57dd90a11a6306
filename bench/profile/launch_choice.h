#pragma once

#include <cstddef>
#include <vector>

#include "profile/saved_launch.h"

namespace clgauge::profile {

struct ChosenLaunch {
  const SavedLaunch* launch = nullptr;
  double share = 0;  // of the kernel's time, in launches that took more nearly this one's time than another's
};

// At most `most` launches whose times differ, and that each stand for a real share. The largest share is
// first.
std::vector<ChosenLaunch> ChooseLaunches(const SavedKernel& kernel, std::size_t most);

}  // namespace clgauge::profile
