#include "execute/bound_steps.h"

#include <cstring>
#include <ctime>

#include "opencl/event_clock.h"
#include "support/stopwatch.h"
#include "support/units.h"

namespace clgauge {
namespace {

using Action = std::function<void(cl::Event* event)>;

cl::NDRange ToRange(const Extent& extent) {
  if (extent.empty()) return cl::NullRange;
  if (extent.size() == 1) return {extent[0]};
  return extent.size() == 2 ? cl::NDRange(extent[0], extent[1])
                            : cl::NDRange(extent[0], extent[1], extent[2]);
}

double ProcessCpuSeconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

// Turns each kind of step into an action.
struct Binder {
  Action operator()(const Launch& launch) const {
    cl::Kernel kernel = MakeKernel(launch.kernel);
    std::vector<cl::Sampler> samplers;
    for (cl_uint i = 0; i < launch.arguments.size(); ++i)
      SetArgument(kernel, i, launch.arguments[i], samplers);
    const cl::Device device = queue.getInfo<CL_QUEUE_DEVICE>();
    RequireLocalMemory(launch, kernel, device);
    const std::size_t group_limit = kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device);
    return [queue = queue, kernel, samplers, global = ToRange(launch.global), local = ToRange(launch.local),
            name = launch.kernel, group = Volume(launch.local), group_limit](cl::Event* event) {
      try {
        queue.enqueueNDRangeKernel(kernel, cl::NullRange, global, local, nullptr, event);
      } catch (const cl::Error& error) {
        // NVIDIA states a limit of 256 for every kernel and takes more, so the limit alone decides nothing.
        const bool refused = error.err() == CL_INVALID_WORK_GROUP_SIZE || error.err() == CL_OUT_OF_RESOURCES;
        if (refused && group > group_limit) {
          throw Unsupported("{} needs groups of {}, and its limit here is {}", name, group, group_limit);
        }
        if (error.err() != CL_INVALID_WORK_ITEM_SIZE) throw;
        throw Unsupported("one dimension of the groups of {} is beyond the device's limit", name);
      }
    };
  }

  Action operator()(const Wait& /*wait*/) const {
    return [queue = queue](cl::Event*) { queue.finish(); };
  }

  Action operator()(const Transfer& transfer) const {
    const bool uploads = At(transfer.to).handle()() != nullptr;
    cl::Buffer buffer(At(uploads ? transfer.to : transfer.from).handle()(), true);
    const std::span<std::byte> host = At(uploads ? transfer.from : transfer.to).Read().bytes();
    if (transfer.by_mapping) {
      return [queue = queue, buffer, host, uploads](cl::Event*) {
        const cl_map_flags access = uploads ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_READ;
        void* mapped = queue.enqueueMapBuffer(buffer, CL_TRUE, access, 0, host.size());
        std::memcpy(uploads ? mapped : host.data(), uploads ? host.data() : mapped, host.size());
        queue.enqueueUnmapMemObject(buffer, mapped);
      };
    }
    return [queue = queue, buffer, host, uploads](cl::Event*) {
      if (uploads) {
        queue.enqueueWriteBuffer(buffer, CL_FALSE, 0, host.size(), host.data());
      } else {
        queue.enqueueReadBuffer(buffer, CL_FALSE, 0, host.size(), host.data());
      }
    };
  }

  Action operator()(const OnHost& work) const {
    Arrays arrays;
    for (const auto& [name, memory] : memories) arrays.Add(name, memory->Read());
    return [run = work.run, arrays](cl::Event*) { run(arrays); };
  }

  Action operator()(const LibraryCall& call) const {
    std::map<std::string, cl_mem> handles;
    for (const auto& [name, memory] : memories) handles[name] = memory->handle()();
    return [run = call.run, queue = queue, handles](cl::Event*) { run(queue(), handles); };
  }

  Action operator()(const auto& /*step*/) const { throw Unsupported("not yet"); }

  Memory& At(const std::string& buffer) const {
    const auto found = memories.find(buffer);
    if (found == memories.end()) throw Error("there is no buffer '{}'", buffer);
    return *found->second;
  }

  cl::Kernel MakeKernel(const std::string& name) const try {
    return {program, name.c_str()};
  } catch (const cl::Error& error) {
    if (error.err() != CL_INVALID_KERNEL_NAME) throw;
    throw Error("the source has no kernel '{}'", name);
  }

  void SetArgument(cl::Kernel& kernel, cl_uint index, const Argument& argument,
                   std::vector<cl::Sampler>& samplers) const {
    if (const auto* buffer = std::get_if<std::string>(&argument)) {
      kernel.setArg(index, At(*buffer).handle());
    } else if (const auto* scalar = std::get_if<Scalar>(&argument)) {
      kernel.setArg(index, scalar->bytes.size(), scalar->bytes.data());
    } else if (const auto* local = std::get_if<LocalMemory>(&argument)) {
      kernel.setArg(index, cl::Local(local->bytes));
    } else {
      const auto& sampler = std::get<ImageSampler>(argument);
      kernel.setArg(index, samplers.emplace_back(queue.getInfo<CL_QUEUE_CONTEXT>(), sampler.normalized,
                                                 sampler.addressing, sampler.filter));
    }
  }

  static void RequireLocalMemory(const Launch& launch, const cl::Kernel& kernel, const cl::Device& device) {
    const auto needed = static_cast<double>(kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device));
    const auto limit = static_cast<double>(device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>());
    // NVIDIA's count includes a few bytes of its own, which a kernel that fills the limit still gets.
    constexpr double kDriversShare = 64;
    if (needed <= limit + kDriversShare) return;
    throw Unsupported("{} needs {} of local memory, and the device has {}", launch.kernel,
                      FormatBytes(needed), FormatBytes(limit));
  }

  const Memories& memories;
  const cl::Program& program;
  const cl::CommandQueue& queue;
};

}  // namespace

BoundSteps::BoundSteps(const Method& method, const Memories& memories, const cl::Program& program,
                       const cl::CommandQueue& queue)
    : queue_(queue),
      reads_events_(method.scope == Scope::kSteps && method.Launches().size() == method.steps.size()) {
  for (const Step& step : method.steps) {
    const Launch* launch = std::get_if<Launch>(&step);
    const bool timed = launch == nullptr || launch->timed;
    if (stretches_.empty() || stretches_.back().timed != timed) stretches_.push_back({.timed = timed});
    stretches_.back().actions.push_back(std::visit(Binder{memories, program, queue}, step));
  }
}

Timing BoundSteps::Run() const {
  Timing timing;
  for (const Stretch& stretch : stretches_) {
    Timing left_out;
    RunStretch(stretch, stretch.timed ? timing : left_out);
  }
  return timing;
}

void BoundSteps::RunStretch(const Stretch& stretch, Timing& timing) const {
  // Only the outer two steps get events, since each event costs the driver time.
  cl::Event first;
  cl::Event last;
  const double cpu_before = ProcessCpuSeconds();
  const Stopwatch stopwatch;
  for (const Action& action : stretch.actions) {
    cl::Event* event = &action == &stretch.actions.back() ? &last : nullptr;
    if (&action == &stretch.actions.front()) event = &first;
    action(reads_events_ ? event : nullptr);
  }
  if (queue_() != nullptr) queue_.finish();
  timing.wall_seconds += stopwatch.Seconds();
  timing.cpu_seconds += ProcessCpuSeconds() - cpu_before;
  if (!reads_events_) return;
  timing.device_seconds =
      timing.device_seconds.value_or(0) + opencl::SecondsBetween(first, last() != nullptr ? last : first);
}

}  // namespace clgauge
