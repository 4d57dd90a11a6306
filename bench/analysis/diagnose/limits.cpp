#include "analysis/diagnose/limits.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "analysis/experiments/gain.h"
#include "support/embedded.h"

namespace clgauge {
const EmbeddedFiles& LimitKernels();
}

namespace clgauge::analysis {
namespace {

class Probes {
 public:
  Probes(const TakeSamples& sample, const Device& device)
      : sample_(sample),
        device_(device),
        lanes_(device.is_cpu() ? 16 : 4),
        group_(std::min<std::size_t>(device.is_cpu() ? 4 : 256, device.max_group_size)) {}

  double LaunchSeconds() const { return Seconds({"nothing", {group_}, {group_}}, 1, 1); }

  double StreamSeconds(double read_bytes, double written_bytes) const {
    const auto reads = static_cast<std::size_t>(read_bytes / ChunkBytes());
    const auto writes = static_cast<std::size_t>(written_bytes / ChunkBytes());
    const std::size_t each = device_.is_cpu() ? 64 : 2;
    const std::size_t items = RoundUp(DivideUp(std::max({reads, writes, std::size_t{1}}), each), group_);
    return Seconds({"stream",
                    {items},
                    {group_},
                    {"in", "out", Int(reads), Int(writes), Int(each), Int(device_.is_cpu() ? 1 : items)}},
                   reads, writes);
  }

  // Of so many bytes from the nearest cache, or from local memory.
  double RereadSeconds(const std::string& kernel, double bytes) const {
    constexpr std::size_t kTable = 448;
    const std::size_t passes = device_.is_cpu() ? 4096 : 256;
    const std::size_t items = 16 * Multiprocessors(device_) * group_;
    if (bytes == 0) return 0;
    const double seconds =
        Seconds({kernel, {items}, {group_}, {"in", "out", Int(passes), Int(255)}}, kTable, 1);
    return seconds * bytes / (4 * static_cast<double>(passes * items) * ChunkBytes());
  }

 private:
  double ChunkBytes() const { return static_cast<double>(lanes_ * sizeof(float)); }

  // The least of a few, since it is a ceiling. 0 if it fails.
  double Seconds(Launch launch, std::size_t reads, std::size_t writes) const {
    const auto buffer = [&](const std::string& name, std::size_t chunks) {
      return WorkloadBuffer{.name = name,
                            .type = BuiltInType("float").value(),
                            .count = std::max<std::size_t>(chunks, 1) * lanes_,
                            .contents = std::vector<FieldFill>()};
    };
    const Workload probe{
        .problem = {.buffers = {buffer("in", reads), buffer("out", writes)}},
        .procedure = {.program = {.options = fmt::format("-DChunk=float{0} -DLANES={0}", lanes_),
                                  .files = {"limits.cl"},
                                  .texts = {{"limits.cl", std::string(LimitKernels().at("limits.cl"))}}},
                      .steps = {std::move(launch)}},
        .keeps_result = false};
    const Measurement measured = sample_({probe}, {.count = 3, .seconds = 0.005}).front();
    return measured.error ? 0 : std::ranges::min(TimesOf(measured));
  }

  const TakeSamples& sample_;
  const Device& device_;
  std::size_t lanes_;
  std::size_t group_;
};

// What the accesses ask of the nearest cache and of local memory. Lanes at one address are served together.
std::pair<double, double> RequestedBytes(const Device& device, const KernelCounts& counts) {
  double of_cache = 0;
  double of_local = 0;
  for (const LineCounts& line : counts.lines) {
    for (const auto& [site, executions, pattern] : line.accesses) {
      if (!pattern || site.space == source::Space::kPrivate) continue;
      const double bytes = executions / pattern->lanes * pattern->used_bytes;
      if (site.space == source::Space::kLocal && !device.is_cpu()) {
        of_local += bytes * pattern->bank_passes;
      } else {
        of_cache += bytes;
      }
    }
  }
  return {of_cache, of_local};
}

}  // namespace

Load LoadOf(const KernelCounts& counts) {
  const source::Arithmetic arithmetic = counts.TotalArithmetic();
  Load load{.f32_flops = arithmetic.f16 + arithmetic.f32, .f64_flops = arithmetic.f64};
  for (const auto& [name, traffic] : counts.buffers) load.Add({traffic.read_bytes, traffic.written_bytes});
  return load;
}

Limit NearestOf(const Floors& floors, double seconds) {
  // A floor far above the kernel's time counts accesses that the compiler has dropped.
  constexpr double kNoise = 1.15;
  const auto credible = [&](double floor) { return floor > kNoise * seconds ? 0 : floor; };
  const std::array all{floors.memory, credible(floors.cache), floors.arithmetic,
                       credible(floors.local_memory), floors.launch};
  const auto* highest = std::ranges::max_element(all);
  return {static_cast<Limit::Kind>(highest - all.begin()), std::min(1., *highest / seconds)};
}

Floors MeasureFloors(const TakeSamples& sample, const Device& device, const Roofs& roofs,
                     const KernelCounts& counts, std::size_t launches, bool fits_in_cache) {
  constexpr double kClearlyCached = 1.25;  // times as fast as memory
  const Probes probes(sample, device);
  const auto times = static_cast<double>(launches);
  const Load load = LoadOf(counts);
  const Shares of_roofs = SharesOf(load, 1, roofs);
  const auto [of_cache, of_local] = RequestedBytes(device, counts);
  Floors floors{.memory = of_roofs.memory.value_or(0),
                .cache = probes.RereadSeconds("reread_global", of_cache),
                .arithmetic = of_roofs.arithmetic.value_or(0),
                .local_memory = probes.RereadSeconds("reread_local", of_local),
                .launch = times * probes.LaunchSeconds()};
  if (!fits_in_cache) return floors;

  // A bare kernel that moves as many bytes finds them wherever this one could.
  const double streaming = times * probes.StreamSeconds(load.read_bytes / times, load.written_bytes / times);
  const double moving = streaming - floors.launch;
  const double from_memory = std::exchange(floors.memory, 0);
  if (moving < floors.launch) {
    floors.launch = std::max(floors.launch, std::min(streaming, floors.launch + from_memory));
  } else if (kClearlyCached * moving < from_memory) {
    floors.cache = std::max(floors.cache, streaming);
  } else {
    floors.memory = std::min(streaming, floors.launch + from_memory);
  }
  return floors;
}

}  // namespace clgauge::analysis
