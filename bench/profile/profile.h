#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>
#include <vector>

#include "model/device.h"
#include "profile/recording.h"
#include "profile/time_split.h"

namespace clgauge::profile {

// All launches of the kernels of one name, on devices of one model.
struct KernelTotal {
  std::string name;
  std::size_t device = 0;  // in Profile::devices
  std::uint64_t launches = 0;
  std::uint64_t timed = 0;  // the others are estimated from these
  double seconds = 0;
  std::uint64_t source_hash = 0;
  std::map<std::uint64_t, double> seconds_by_program;
};

// Calls of one operation. Transfers are kept apart by their device and their rough size.
struct Calls {
  Operation operation = Operation::kSetUp;
  std::size_t device = 0;
  std::uint8_t magnitude = 0;
  std::uint64_t count = 0;
  double bytes = 0;
  double seconds = 0;
  std::uint64_t unchanged = 0;  // as in Tally
  std::uint64_t returned = 0;
};

struct Profile {
  Exit exit;
  double wall_seconds = 0;
  TimeSplit split;
  std::vector<Device> devices;       // each model once, the busiest first
  std::vector<KernelTotal> kernels;  // the costliest first
  std::vector<Calls> calls;          // all but launches

  Calls Sum(std::initializer_list<Operation> operations) const;
  Calls Builds() const;
  Calls Transfers() const;
};

Profile Summarise(const Recording& recording);

}  // namespace clgauge::profile
