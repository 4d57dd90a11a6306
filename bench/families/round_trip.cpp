#include "families/round_trip.h"

#include <algorithm>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "opencl/api.h"

namespace clgauge::families {
namespace {

// A map gives the host the buffer, to write an input or to read an output in place, and an unmap gives it
// back.
DriverCalls MappingEach(Role role, cl_map_flags access, const Problem& problem) {
  return {[role, access, buffers = problem.buffers](const DriverObjects& objects) {
    return [=, queue = cl::CommandQueue(objects.queue, true), handles = objects.buffers] {
      for (const Buffer& buffer : buffers) {
        if (buffer.role != role) continue;
        const cl::Buffer handle(handles.at(buffer.name), true);
        queue.enqueueUnmapMemObject(handle,
                                    queue.enqueueMapBuffer(handle, CL_FALSE, access, 0, buffer.bytes()));
      }
    };
  }};
}

// A queue runs its commands one after another, so overlap takes two. No two queues may write to one buffer at
// once, so each has its own.
constexpr std::size_t kMostQueues = 2;

std::string OnQueue(const std::string& buffer, std::size_t queue) {
  return fmt::format("{}_{}", buffer, queue);
}

struct Copy {
  cl::Buffer device;
  std::size_t offset = 0;
  std::span<std::byte> host;
};

struct Part {
  cl::CommandQueue queue;
  std::vector<Copy> uploads;
  cl::Kernel kernel;
  Launch launch;
  std::vector<Copy> downloads;
};

cl::NDRange RangeOf(const Extent& extent) {
  return extent.size() == 1 ? cl::NDRange(extent[0]) : cl::NDRange(extent.at(0), extent.at(1));
}

void RunParts(const std::vector<Part>& parts) {
  std::vector<cl::Event> earlier_upload;
  for (const auto& [queue, uploads, kernel, launch, downloads] : parts) {
    // Uploads take turns. Side by side they would end together, and leave the link idle during the downloads.
    cl::Event uploaded;
    for (const Copy& copy : uploads) {
      queue.enqueueWriteBuffer(copy.device, CL_FALSE, copy.offset, copy.host.size(), copy.host.data(),
                               &copy == &uploads.front() ? &earlier_upload : nullptr,
                               &copy == &uploads.back() ? &uploaded : nullptr);
    }
    if (!uploads.empty()) earlier_upload = {uploaded};
    queue.enqueueNDRangeKernel(kernel, RangeOf(launch.offset), RangeOf(launch.global), RangeOf(launch.local));
    for (const Copy& copy : downloads) {
      queue.enqueueReadBuffer(copy.device, CL_FALSE, copy.offset, copy.host.size(), copy.host.data());
    }
    queue.flush();
  }
  for (const Part& part : std::span(parts).last(std::min(parts.size(), kMostQueues))) part.queue.finish();
}

// Whole groups of the launch, on the buffers of each queue in turn.
std::vector<Launch> Cut(const Launch& whole, std::size_t most_parts) {
  const std::size_t length = whole.global.back();
  const std::size_t step = RoundUp(DivideUp(length, most_parts), whole.local.back());
  std::vector<Launch> launches;
  for (std::size_t begin = 0; begin < length; begin += step) {
    Launch launch = whole;
    launch.offset.assign(whole.global.size(), 0);
    launch.offset.back() = begin;
    launch.global.back() = std::min(step, length - begin);
    for (Argument& argument : launch.arguments) {
      if (auto* buffer = std::get_if<std::string>(&argument))
        *buffer = OnQueue(*buffer, launches.size() % kMostQueues);
    }
    launches.push_back(std::move(launch));
  }
  return launches;
}

std::vector<Part> PartsOf(const std::vector<Launch>& launches, const std::vector<Buffer>& buffers,
                          std::size_t elements_per_index, const DriverObjects& objects) {
  const cl::CommandQueue given(objects.queue, true);
  std::vector<cl::CommandQueue> queues;
  std::vector<Part> parts;
  for (const Launch& launch : launches) {
    const std::size_t queue = parts.size() % kMostQueues;
    if (queue == queues.size())
      queues.emplace_back(given.getInfo<CL_QUEUE_CONTEXT>(), given.getInfo<CL_QUEUE_DEVICE>());
    Part part{.queue = queues[queue], .kernel = cl::Kernel(objects.bind(launch)), .launch = launch};
    for (const Buffer& buffer : buffers) {
      const std::size_t first = launch.offset.back() * elements_per_index;
      const std::size_t count = std::min(launch.global.back() * elements_per_index, buffer.count - first);
      const std::size_t offset = first * buffer.element_bytes;
      (buffer.role == Role::kInput ? part.uploads : part.downloads)
          .push_back({cl::Buffer(objects.buffers.at(OnQueue(buffer.name, queue)), true), offset,
                      objects.on_host.At(buffer.name).bytes().subspan(offset, count * buffer.element_bytes)});
    }
    parts.push_back(std::move(part));
  }
  return parts;
}

}  // namespace

Method WithoutCopies(const Problem& problem, Method method) {
  method.steps.insert(method.steps.begin(), MappingEach(Role::kInput, CL_MAP_WRITE, problem));
  method.steps.emplace_back(MappingEach(Role::kOutput, CL_MAP_READ, problem));
  method.label = "zero-copy";
  return method;
}

Method ThroughPinnedMemory(const Problem& problem, Method method, std::size_t elements_per_index,
                           std::size_t most_parts) {
  const std::vector<Launch> launches = Cut(std::get<Launch>(method.steps.at(0)), most_parts);
  for (const Buffer& buffer : problem.buffers) {
    method.placed_on_host[buffer.name] = HostMemory::kPinned;
    for (std::size_t queue = 0; queue < std::min(launches.size(), kMostQueues); ++queue) {
      method.buffers.push_back(
          {OnQueue(buffer.name, queue), Role::kScratch, buffer.element_bytes, buffer.count});
    }
  }
  const auto prepare = [=, buffers = problem.buffers](const DriverObjects& objects) {
    return std::bind_front(RunParts, PartsOf(launches, buffers, elements_per_index, objects));
  };
  method.steps = {DriverCalls{.prepare = prepare, .uses_program = true}};
  return method;
}

}  // namespace clgauge::families
