#include "model/case.h"

#include <algorithm>

namespace clgauge {

void RequireFp64(const Device& device) {
  if (!device.has_fp64) throw Unsupported("the device has no fp64");
}

double Work::Count(Rate rate) const {
  if (rate == Rate::kBytes) return bytes;
  return rate == Rate::kFlops ? flops : items;
}

std::optional<Rate> Work::Shown() const {
  for (const Rate rate : {shown.value_or(Rate::kBytes), Rate::kBytes, Rate::kFlops, Rate::kItems}) {
    if (Count(rate) > 0) return rate;
  }
  return std::nullopt;
}

std::size_t BeyondCacheBytes(const Device& device) {
  // GPUs understate their caches, and some CPU drivers report an inner level.
  const std::size_t least = (device.is_cpu() ? 128 : 256) << 20;
  return std::max(least, 4 * device.cache_bytes);
}

std::string Defines(const std::vector<std::pair<std::string, std::size_t>>& macros) {
  std::string options;
  for (const auto& [name, value] : macros) options += fmt::format(" -D{}={}", name, value);
  return options;
}

bool Method::IsOnHost() const {
  return std::ranges::any_of(steps, [](const Step& step) { return std::holds_alternative<OnHost>(step); });
}

bool Method::UsesProgram() const {
  return std::ranges::any_of(steps, [](const Step& step) {
    const auto* calls = std::get_if<DriverCalls>(&step);
    return calls != nullptr ? calls->uses_program : std::holds_alternative<Launch>(step);
  });
}

std::vector<const Launch*> Method::Launches() const {
  std::vector<const Launch*> launches;
  for (const Step& step : steps) {
    if (const Launch* launch = std::get_if<Launch>(&step)) launches.push_back(launch);
  }
  return launches;
}

Method HostMethod(std::function<void(const Arrays& buffers)> run, std::vector<Buffer> scratch) {
  return {.buffers = std::move(scratch), .steps = {OnHost{std::move(run)}}};
}

std::vector<Buffer> Case::AllBuffers() const {
  std::vector<Buffer> buffers = problem.buffers;
  buffers.insert(buffers.end(), method.buffers.begin(), method.buffers.end());
  return buffers;
}

std::size_t Volume(const Extent& extent) {
  std::size_t volume = 1;
  for (const std::size_t size : extent) volume *= size;
  return volume;
}

}  // namespace clgauge
