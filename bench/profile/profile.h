#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/device.h"
#include "profile/recording.h"
#include "profile/time_split.h"

namespace clgauge::profile {

// The launches of a kernel from one program.
struct ProgramTotal {
  std::uint64_t launches = 0;
  Nanoseconds first_launch = 0;
  std::set<std::uint64_t> binaries;  // hashes of the one that it was made from, and of those fetched from it
};

// All launches of the kernels of one name, on devices of one model.
struct KernelTotal {
  std::string name;
  std::size_t device = 0;  // in Profile::devices
  std::uint64_t launches = 0;
  std::uint64_t timed = 0;  // the others are estimated from these
  double seconds = 0;
  std::uint64_t source_hash = 0;
  std::uint64_t tuned = 0;  // launches for which a tuned kernel stood in
  double fresh_bytes = 0;   // of buffers whose first touch could not be told from its own time
  std::map<std::uint64_t, ProgramTotal> programs;  // by Recipe::hash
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
  std::uint64_t followers = 0;
  double queued_followers_seconds = 0;
};

struct Profile {
  Exit exit;
  double wall_seconds = 0;
  TimeSplit split;
  double first_touch_seconds = 0;    // of fresh buffers, within launches; it counts as waiting
  std::vector<Device> devices;       // each model once, the busiest first
  std::vector<KernelTotal> kernels;  // the costliest first
  std::vector<Calls> calls;          // all but launches

  // With its platform, if another has the same name.
  std::string NameOfDevice(std::size_t device) const;

  Calls Sum(std::initializer_list<Operation> operations) const;
  Calls Builds() const;
  Calls Transfers() const;
};

Profile Summarise(const Recording& recording);

}  // namespace clgauge::profile
