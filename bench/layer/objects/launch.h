#pragma once

#include <cstddef>
#include <span>

#include "contract/call.h"
#include "layer/driver.h"

namespace clgauge::layer {

// A call of clEnqueueNDRangeKernel or clEnqueueTask, with a range that can be read.
struct Launch {
  cl_command_queue queue = nullptr;
  cl_kernel kernel = nullptr;
  contract::NdRange range;
  std::span<const cl_event> waits;
  cl_event* event = nullptr;
  bool is_task = false;

  cl_int PassTo(const Dispatch& table) const {
    const auto count = static_cast<cl_uint>(waits.size());
    const cl_event* list = waits.empty() ? nullptr : waits.data();
    if (is_task) return table.clEnqueueTask(queue, kernel, count, list, event);
    const bool has_offset = range.offset != contract::NdRange::Sizes{};
    return table.clEnqueueNDRangeKernel(queue, kernel, static_cast<cl_uint>(range.dimensions),
                                        has_offset ? range.offset.data() : nullptr, range.global.data(),
                                        range.has_local() ? range.local.data() : nullptr, count, list, event);
  }
};

// Hands both calls to `kHandle`. One that is empty or malformed goes to the table below as it is.
template <const Dispatch& kBelow, cl_int (*kHandle)(const Launch&)>
void HookLaunches(Dispatch& table) {
  using Sizes = const std::size_t*;
  table.clEnqueueNDRangeKernel = [](cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                    Sizes offset, Sizes global, Sizes local, cl_uint count,
                                    const cl_event* waits, cl_event* event) {
    Launch launch{queue, kernel, {.dimensions = dimensions}, ListOf(waits, count), event};
    bool is_sound = dimensions >= 1 && dimensions <= contract::kMostDimensions && global != nullptr &&
                    (count == 0) == (waits == nullptr);
    for (cl_uint i = 0; is_sound && i < dimensions; ++i) {
      launch.range.global[i] = global[i];
      launch.range.local[i] = local == nullptr ? 0 : local[i];
      launch.range.offset[i] = offset == nullptr ? 0 : offset[i];
      is_sound = global[i] > 0 && (local == nullptr || local[i] > 0);
    }
    return is_sound ? kHandle(launch)
                    : kBelow.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, count,
                                                    waits, event);
  };
  table.clEnqueueTask = [](cl_command_queue queue, cl_kernel kernel, cl_uint count, const cl_event* waits,
                           cl_event* event) {
    return (count == 0) == (waits == nullptr)
               ? kHandle({queue, kernel, {.global = {1}, .local = {1}}, ListOf(waits, count), event, true})
               : kBelow.clEnqueueTask(queue, kernel, count, waits, event);
  };
}

}  // namespace clgauge::layer
