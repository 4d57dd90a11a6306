#include "layer/profile/profiler.h"

#include <bit>
#include <cstdlib>

#include "layer/profile/progress.h"
#include "layer/settings.h"

namespace clgauge::layer {
namespace {

LoggedDevice Describe(cl_device_id device) {
  using Text = decltype(LoggedDevice::name);
  const auto query = driver.clGetDeviceInfo;
  const DeviceNames names = NamesOf(device);
  const auto type =
      Info<cl_device_type>(query, device, CL_DEVICE_TYPE) & ~cl_device_type{CL_DEVICE_TYPE_DEFAULT};
  return {.platform = Text(names.platform),
          .name = Text(names.name),
          .driver = Text(names.driver),
          .memory_bytes = Info<cl_ulong>(query, device, CL_DEVICE_GLOBAL_MEM_SIZE),
          .compute_units = Info<cl_uint>(query, device, CL_DEVICE_MAX_COMPUTE_UNITS),
          .is_cpu = type == CL_DEVICE_TYPE_CPU,
          .is_gpu = type == CL_DEVICE_TYPE_GPU,
          .is_simulator = std::popcount(type) > 1,
          .shares_host_memory = Info<cl_bool>(query, device, CL_DEVICE_HOST_UNIFIED_MEMORY) == CL_TRUE};
}

void NoteExit() {
  if (PerProcess<Profiler>::IfMade() == nullptr) return;
  Locked<Profiler>()->writer.log().exited = SinceOrigin();
  ReadAllThatHaveEnded();
}

}  // namespace

Series& Profiler::SeriesOf(const SeriesKey& key) {
  Series& found = series[key];
  if (found.tally != nullptr) return found;
  Tally tally{.operation = key.operation,
              .device = key.device,
              .magnitude = key.magnitude,
              .is_first_touch = key.is_first_touch,
              .first_call = SinceOrigin()};
  if (key.kernel != nullptr) {
    tally.is_of_binary = key.kernel->recipe->origin == Recipe::Origin::kBinary;
    tally.source = key.kernel->recipe->source_hash;
    tally.program = key.kernel->recipe->hash;
    tally.kernel = KernelName(key.kernel->name);
  }
  found.tally = &writer.Add(tally);
  return found;
}

std::pair<cl_event, Milestone>& Profiler::SlotOf(cl_event event) {
  return milestones[reinterpret_cast<std::uintptr_t>(event) % milestones.size()];
}

std::uint8_t DeviceNumber(cl_device_id device) {
  if (const Locked<Profiler> state; state->devices.contains(device)) return state->devices[device];
  const LoggedDevice described = Describe(device);
  const Locked<Profiler> state;
  Log& log = state->writer.log();
  if (log.device_count < Log::kMostDevices) log.devices[log.device_count++] = described;
  return state->devices.try_emplace(device, log.device_count - 1).first->second;
}

void HookProfiling(Dispatch& table) {
  below_profiling = table;
  PerProcess<Profiler>::Get();  // its log notes when the drivers were ready
  std::atexit(NoteExit);
  TimeQueues(table);
  TimeBuilds(table);
  TimeMemory(table);
  TimeCommands(table);
  TimeWaits(table);
}

}  // namespace clgauge::layer
