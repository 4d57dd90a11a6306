#include "profile/profile.h"

#include <algorithm>
#include <functional>
#include <set>
#include <tuple>
#include <utility>

#include "support/text.h"

namespace clgauge::profile {
namespace {

Device Describe(const LoggedDevice& logged) {
  const auto clean = [](const auto& text) { return Trim(OneLine(text.view())); };
  Device device{.platform = clean(logged.platform),
                .name = clean(logged.name),
                .driver = clean(logged.driver),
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

bool IsTransfer(Operation operation) {
  return operation >= Operation::kUpload && operation <= Operation::kMap;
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

class Totals {
 public:
  void Add(const Tally& tally, std::size_t device) {
    if (tally.operation == Operation::kLaunch) return AddLaunches(tally, device);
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
  }

  void CopyTo(Profile& profile) const {
    for (const auto& [key, calls] : calls_) profile.calls.push_back(calls);
    for (const auto& [key, kernel] : kernels_) profile.kernels.push_back(kernel);
    std::ranges::stable_sort(profile.kernels, std::greater(), &KernelTotal::seconds);
  }

 private:
  void AddLaunches(const Tally& tally, std::size_t device) {
    const std::string name = OneLine(tally.kernel.view());
    KernelTotal& kernel = kernels_.try_emplace({name, device}, KernelTotal{name, device}).first->second;
    kernel.launches += tally.calls;
    kernel.timed += tally.timed;
    kernel.seconds += DeviceSeconds(tally);
    kernel.seconds_by_program[tally.program] += DeviceSeconds(tally);
    if (sources_.emplace(&kernel, tally.source).second) kernel.source_hash ^= tally.source;
  }

  std::map<std::tuple<Operation, std::size_t, std::uint8_t>, Calls> calls_;
  std::map<std::pair<std::string, std::size_t>, KernelTotal> kernels_;
  std::set<std::pair<const KernelTotal*, std::uint64_t>> sources_;
};

}  // namespace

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
    for (const Tally& tally : process.tallies) {
      if (tally.calls == 0) continue;
      totals.Add(tally, process.devices.empty()
                            ? 0
                            : PlaceOf(Describe(process.devices[tally.device]), profile.devices));
    }
  }
  totals.CopyTo(profile);
  return profile;
}

}  // namespace clgauge::profile
