#include "profile/profile.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <set>
#include <tuple>
#include <utility>

#include "support/text.h"

namespace clgauge::profile {
namespace {

Device Describe(const layer::LoggedDevice& logged) {
  const auto clean = [](const auto& text) { return Trim(OneLine(text.view())); };
  Device device{.platform = clean(logged.platform),
                .name = clean(logged.name),
                .driver = clean(logged.driver),
                .is_simulator = logged.is_simulator != 0,
                .shares_host_memory = logged.shares_host_memory || logged.is_cpu,
                .compute_units = logged.compute_units,
                .global_memory_bytes = logged.memory_bytes};
  if (logged.is_cpu) device.type = DeviceType::kCpu;
  if (logged.is_gpu) device.type = DeviceType::kGpu;
  return device;
}

std::size_t PlaceOf(const Device& device, const std::vector<Device>& devices) {
  const auto is_same_model = [&](const Device& other) {
    return other.name == device.name && other.platform == device.platform;
  };
  return static_cast<std::size_t>(std::ranges::find_if(devices, is_same_model) - devices.begin());
}

double DeviceSeconds(const Tally& tally) {
  if (tally.represented == 0) return 0;
  return Seconds(tally.on_device) * static_cast<double>(tally.calls) / static_cast<double>(tally.represented);
}

std::vector<Device> BusiestDevices(const Recording& recording) {
  std::map<std::pair<std::string, std::string>, std::pair<double, Device>> models;
  for (const RecordedProcess& process : recording.processes) {
    for (std::size_t i = 0; i < process.devices.size(); ++i) {
      const Device device = Describe(process.devices[i]);
      double& seconds = models.try_emplace({device.platform, device.name}, 0, device).first->second.first;
      for (const Tally& tally : process.tallies) seconds += tally.device == i ? DeviceSeconds(tally) : 0;
    }
  }
  std::multimap<double, Device, std::greater<>> ranked;
  for (const auto& [name, model] : models) ranked.insert(model);
  std::vector<Device> devices;
  for (const auto& [seconds, device] : ranked) devices.push_back(device);
  return devices;
}

// A tally of launches, with its share of the time in which they overlapped others.
struct Launches {
  const Tally* tally = nullptr;
  double seconds = 0;
};

// Launches that ran side by side share each moment, so that together they take no longer than the device did.
double ShareOfOverlap(const RecordedProcess& process, std::uint8_t device) {
  if (process.devices.empty() || process.devices[device].overlaps_launches == 0) return 1;
  double sum = 0;
  for (const Tally& tally : process.tallies)
    sum += tally.operation == Operation::kLaunch && tally.device == device ? Seconds(tally.on_device) : 0;
  return sum > 0 ? std::min(1.0, Seconds(process.in_kernels) / sum) : 1;
}

// Of one launch, among those timed ones that `counts` accepts.
std::optional<double> MeanSeconds(const std::vector<Launches>& all,
                                  const std::function<bool(const Tally&)>& counts) {
  double seconds = 0;
  double launches = 0;
  for (const Launches& some : all) {
    if (some.tally->represented == 0 || !counts(*some.tally)) continue;
    seconds += some.seconds;
    launches += static_cast<double>(some.tally->calls);
  }
  return launches > 0 ? std::optional(seconds / launches) : std::nullopt;
}

bool SharesHostMemory(const Profile& profile, const KernelTotal& kernel) {
  return kernel.device < profile.devices.size() && profile.devices[kernel.device].shares_host_memory;
}

// Adds one tally's time to its kernel's. `all` are that kernel's.
void AddTime(const Launches& some, const std::vector<Launches>& all, KernelTotal& kernel, Profile& profile) {
  constexpr double kSlowestFirstTouch = 4e-9;  // for a byte, where each page faults in a virtual machine
  const Tally& tally = *some.tally;
  const auto calls = static_cast<double>(tally.calls);
  if (tally.represented == 0) {
    const auto is_of_its_size = [&](const Tally& other) { return other.magnitude == tally.magnitude; };
    kernel.seconds += calls * MeanSeconds(all, is_of_its_size).value_or(0);
    return;
  }
  kernel.seconds += some.seconds;
  // Elsewhere a driver sets memory up before the launch starts.
  if (tally.is_first_touch == 0 || !SharesHostMemory(profile, kernel)) return;
  const std::optional<double> usual = MeanSeconds(all, [&](const Tally& other) {
    return other.is_first_touch == 0 && other.program == tally.program && other.magnitude == tally.magnitude;
  });
  const auto bytes = static_cast<double>(tally.bytes);
  if (!usual) kernel.fresh_bytes += bytes;
  const double touching =
      usual ? std::clamp(some.seconds - calls * *usual, 0.0, kSlowestFirstTouch * bytes) : 0;
  kernel.seconds -= touching;
  profile.first_touch_seconds += touching;
}

class Totals {
 public:
  // `share` is that of ShareOfOverlap().
  void Add(const Tally& tally, std::size_t device, double share) {
    if (tally.operation == Operation::kLaunch) {
      launches_[{OneLine(tally.kernel.view()), device}].push_back({&tally, share * DeviceSeconds(tally)});
    } else if (tally.operation == Operation::kFetchBinary) {
      fetched_[tally.program].insert(tally.source);
    } else {
      AddCalls(tally, device);
    }
  }

  void CopyTo(Profile& profile) {
    for (const auto& [key, calls] : calls_) profile.calls.push_back(calls);
    for (const auto& [key, all] : launches_) {
      KernelTotal& kernel = profile.kernels.emplace_back(KernelTotal{key.first, key.second});
      std::set<std::uint64_t> sources;
      for (const Launches& some : all) {
        Count(*some.tally, kernel);
        AddTime(some, all, kernel, profile);
        if (sources.insert(some.tally->source).second) kernel.source_hash ^= some.tally->source;
      }
    }
    std::ranges::stable_sort(profile.kernels, std::greater(), &KernelTotal::seconds);
  }

 private:
  void AddCalls(const Tally& tally, std::size_t device) {
    Calls& calls = calls_
                       .try_emplace({tally.operation, device, tally.magnitude},
                                    Calls{tally.operation, device, tally.magnitude})
                       .first->second;
    calls.count += tally.calls;
    calls.bytes += static_cast<double>(tally.bytes);
    // A driver may move the data within the call, where no event sees it.
    calls.seconds += IsTransfer(tally.operation)
                         ? std::max(DeviceSeconds(tally), Seconds(tally.in_unhindered_calls))
                         : Seconds(tally.in_calls);
    calls.unchanged += tally.unchanged;
    calls.returned += tally.returned;
    calls.followers += tally.followers;
    calls.queued_followers_seconds += Seconds(tally.in_queued_followers);
  }

  void Count(const Tally& tally, KernelTotal& kernel) {
    kernel.launches += tally.calls;
    kernel.timed += tally.timed;
    kernel.tuned += tally.tuned;
    ProgramTotal& program =
        kernel.programs.try_emplace(tally.program, ProgramTotal{0, tally.first_call, fetched_[tally.program]})
            .first->second;
    program.launches += tally.calls;
    program.first_launch = std::min(program.first_launch, tally.first_call);
    if (tally.is_of_binary != 0) program.binaries.insert(tally.source);
  }

  std::map<std::tuple<Operation, std::size_t, std::uint8_t>, Calls> calls_;
  std::map<std::pair<std::string, std::size_t>, std::vector<Launches>> launches_;
  std::map<std::uint64_t, std::set<std::uint64_t>> fetched_;  // by their programs
};

}  // namespace

std::string Profile::NameOfDevice(std::size_t device) const {
  const Device& named = devices.at(device);
  if (std::ranges::count(devices, named.name, &Device::name) == 1) return named.name;
  return named.name + " of " + named.platform;
}

Calls Profile::Sum(std::initializer_list<Operation> operations) const {
  Calls sum;
  for (const Calls& some : calls) {
    if (std::ranges::find(operations, some.operation) == operations.end()) continue;
    sum.count += some.count;
    sum.bytes += some.bytes;
    sum.seconds += some.seconds;
    sum.unchanged += some.unchanged;
    sum.returned += some.returned;
  }
  return sum;
}

Calls Profile::Builds() const {
  Calls builds = Sum({Operation::kBuild, Operation::kRebuild});
  builds.seconds +=
      Sum({Operation::kCreateProgram, Operation::kCreateKernel, Operation::kRecreateKernel}).seconds;
  return builds;
}

Calls Profile::Transfers() const {
  return Sum({Operation::kUpload, Operation::kDownload, Operation::kCopy, Operation::kMap});
}

Profile Summarise(const Recording& recording) {
  Profile profile{.exit = recording.exit,
                  .wall_seconds = Seconds(recording.wall),
                  .split = SplitTime(*recording.timeline, recording.wall),
                  .devices = BusiestDevices(recording)};
  Totals totals;
  for (const RecordedProcess& process : recording.processes) {
    for (std::uint8_t device = 0; device < std::max<std::size_t>(process.devices.size(), 1); ++device) {
      const std::size_t place =
          process.devices.empty() ? 0 : PlaceOf(Describe(process.devices[device]), profile.devices);
      const double share = ShareOfOverlap(process, device);
      for (const Tally& tally : process.tallies) {
        if (tally.calls > 0 && tally.device == device) totals.Add(tally, place, share);
      }
    }
  }
  totals.CopyTo(profile);
  profile.first_touch_seconds = std::min(profile.first_touch_seconds, profile.split.kernels);
  profile.split.kernels -= profile.first_touch_seconds;
  profile.split.waiting += profile.first_touch_seconds;
  return profile;
}

}  // namespace clgauge::profile
