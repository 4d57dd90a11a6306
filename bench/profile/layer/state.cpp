#include "profile/layer/state.h"

#include <atomic>
#include <cstdlib>

#include <pthread.h>

#include "profile/layer/settings.h"

namespace clgauge::profile::layer {
namespace {

std::atomic<State*> current = nullptr;  // never destroyed, like the settings
std::mutex creation;

LoggedDevice Describe(cl_device_id device) {
  using Text = decltype(LoggedDevice::name);
  const auto query = driver.clGetDeviceInfo;
  const auto platform = Info<cl_platform_id>(query, device, CL_DEVICE_PLATFORM);
  const auto type =
      Info<cl_device_type>(query, device, CL_DEVICE_TYPE) & ~cl_device_type{CL_DEVICE_TYPE_DEFAULT};
  return {.platform = Text(InfoText(driver.clGetPlatformInfo, platform, CL_PLATFORM_NAME)),
          .name = Text(InfoText(query, device, CL_DEVICE_NAME)),
          .driver = Text(InfoText(query, device, CL_DRIVER_VERSION)),
          .memory_bytes = Info<cl_ulong>(query, device, CL_DEVICE_GLOBAL_MEM_SIZE),
          .compute_units = Info<cl_uint>(query, device, CL_DEVICE_MAX_COMPUTE_UNITS),
          .is_cpu = type == CL_DEVICE_TYPE_CPU,
          .is_gpu = type == CL_DEVICE_TYPE_GPU,
          .shares_host_memory = Info<cl_bool>(query, device, CL_DEVICE_HOST_UNIFIED_MEMORY) == CL_TRUE};
}

}  // namespace

Series& State::SeriesOf(const SeriesKey& key) {
  Series& found = series[key];
  if (found.tally != nullptr) return found;
  Tally tally{.operation = key.operation, .device = key.device, .magnitude = key.magnitude};
  if (key.kernel != nullptr) {
    tally.source = key.kernel->recipe->source_hash;
    tally.program = key.kernel->recipe->hash;
    tally.kernel = KernelName(key.kernel->name);
  }
  found.tally = &writer.Add(tally);
  return found;
}

State& ProcessState() {
  if (State* state = current.load(std::memory_order_acquire)) return *state;
  const std::lock_guard lock(creation);
  if (current == nullptr) current = new State;
  return *current;
}

void WatchProcess() {
  ProcessState();
  pthread_atfork(nullptr, nullptr, [] { current = nullptr; });
  std::atexit([] {
    if (current != nullptr) Locked()->writer.log().exited = SinceOrigin();
  });
}

std::uint8_t DeviceNumber(cl_device_id device) {
  if (const Locked state; state->devices.contains(device)) return state->devices[device];
  const LoggedDevice described = Describe(device);
  const Locked state;
  Log& log = state->writer.log();
  if (log.device_count < Log::kMostDevices) log.devices[log.device_count++] = described;
  return state->devices.try_emplace(device, log.device_count - 1).first->second;
}

}  // namespace clgauge::profile::layer
