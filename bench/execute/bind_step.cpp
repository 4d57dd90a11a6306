#include "execute/bind_step.h"

#include <cstring>
#include <memory>

#include "execute/limits.h"
#include "opencl/kernels.h"
#include "support/units.h"

namespace clgauge {
namespace {

using Bound = BoundSteps::Step;

cl::NDRange ToRange(const Extent& extent) {
  if (extent.empty()) return cl::NullRange;
  if (extent.size() == 1) return {extent[0]};
  return extent.size() == 2 ? cl::NDRange(extent[0], extent[1])
                            : cl::NDRange(extent[0], extent[1], extent[2]);
}

void RequireLocalMemory(const Launch& launch, std::size_t needed, const cl::Device& device) {
  const std::size_t limit = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>();
  // NVIDIA's count includes a few bytes of its own, which a kernel that fills the limit still gets.
  constexpr std::size_t kDriversShare = 128;
  if (needed <= limit + kDriversShare) return;
  throw Unsupported("{} needs {} of local memory, and the device has {}", launch.kernel,
                    FormatBytes(static_cast<double>(needed)), FormatBytes(static_cast<double>(limit)));
}

// Only a refusal shows that a group is too large. NVIDIA states a limit of 256 for every kernel, and AMD for
// the device, and both take more.
void ThrowIfGroupRefused(const cl::Error& error, const std::string& kernel, std::size_t group,
                         std::size_t limit) {
  const bool is_of_group =
      error.err() == CL_INVALID_WORK_GROUP_SIZE || error.err() == CL_INVALID_WORK_ITEM_SIZE;
  if ((is_of_group || error.err() == CL_OUT_OF_RESOURCES) && group > limit)
    throw GroupTooLarge(kernel, group, limit);
  if (is_of_group)
    throw Unsupported("the device refuses the local size of {}: {}", kernel, opencl::Describe(error));
}

bool Holds(double value, RepeatWhile::Relation relation, double limit) {
  using enum RepeatWhile::Relation;
  if (relation == kEqual || relation == kUnequal) return (value == limit) == (relation == kEqual);
  if (value == limit) return relation == kLessOrEqual || relation == kGreaterOrEqual;
  return relation == kLess || relation == kLessOrEqual ? value < limit : value > limit;
}

struct Binder {
  Bound operator()(const Launch& launch) const {
    std::vector<cl::Sampler> samplers;
    const cl::Kernel kernel = KernelFor(launch, samplers);
    const cl::Device device = queue.getInfo<CL_QUEUE_DEVICE>();
    const KernelResources resources = opencl::ResourcesOf(kernel, device);
    RequireLocalMemory(launch, resources.local_bytes, device);
    const auto enqueue = [queue = queue, kernel, samplers, offset = ToRange(launch.offset),
                          global = ToRange(launch.global), local = ToRange(launch.local),
                          name = launch.kernel, group = Volume(launch.local),
                          limit = resources.most_group_size](cl::Event* event) {
      try {
        queue.enqueueNDRangeKernel(kernel, offset, global, local, nullptr, event);
      } catch (const cl::Error& error) {
        ThrowIfGroupRefused(error, name, group, limit);
        throw;
      }
    };
    return {.start = enqueue, .kernel = launch.kernel, .timed = launch.timed, .has_event = true};
  }

  Bound operator()(const FillBuffer& fill) const {
    if (is_on_host()) {
      const auto repeat = [host = At(fill.buffer).Read().bytes(), pattern = fill.pattern.bytes](cl::Event*) {
        for (std::size_t i = 0; i < host.size(); i += pattern.size())
          std::memcpy(&host[i], pattern.data(), pattern.size());
      };
      return {.start = repeat, .timed = fill.timed};
    }
    const auto enqueue = [queue = queue, buffer = BufferNamed(fill.buffer), bytes = BytesOf(fill.buffer),
                          pattern = fill.pattern.bytes](cl::Event* event) {
      const cl_int status = clEnqueueFillBuffer(queue(), buffer(), pattern.data(), pattern.size(), 0, bytes,
                                                0, nullptr, event != nullptr ? &(*event)() : nullptr);
      if (status != CL_SUCCESS) throw cl::Error(status, "clEnqueueFillBuffer");
    };
    return {.start = enqueue, .timed = fill.timed, .has_event = true};
  }

  Bound operator()(const CopyBuffer& copy) const {
    if (is_on_host()) {
      return {.start = [from = At(copy.from).Read(), to = &At(copy.to)](cl::Event*) { to->Write(from); },
              .timed = copy.timed};
    }
    const auto enqueue = [queue = queue, from = BufferNamed(copy.from), to = BufferNamed(copy.to),
                          bytes = BytesOf(copy.from)](cl::Event* event) {
      queue.enqueueCopyBuffer(from, to, 0, 0, bytes, nullptr, event);
    };
    return {.start = enqueue, .timed = copy.timed, .has_event = true};
  }

  Bound operator()(const Upload& upload) const {
    return {.start = [memory = &At(upload.buffer),
                      contents = bindings.inputs.At(upload.buffer)](cl::Event*) { memory->Write(contents); },
            .timed = upload.timed};
  }

  Bound operator()(const Download& download) const {
    return {.start = [memory = &At(download.buffer)](cl::Event*) { memory->Read(); },
            .timed = download.timed};
  }

  Bound operator()(const RepeatWhile& loop) const {
    const HostArray number = is_on_host() ? At(loop.buffer).Read().Slice(loop.byte_offset, loop.type.bytes)
                                          : HostArray(loop.type.bytes);
    const auto read = [queue = queue, buffer = BufferNamed(loop.buffer), offset = loop.byte_offset,
                       number](cl::Event*) {
      if (queue() != nullptr)
        queue.enqueueReadBuffer(buffer, CL_TRUE, offset, number.bytes().size(), number.bytes().data());
    };
    const auto steps_back = [loop, number, passes = std::make_shared<std::size_t>()]() -> std::size_t {
      const bool goes_on =
          Holds(Numbers(number, loop.type.bytes, {loop.type}).Get(0), loop.relation, loop.limit);
      *passes = goes_on ? *passes + 1 : 0;
      if (goes_on && *passes >= loop.most_passes)
        throw WrongResult("the loop on {} has not ended after {} passes", loop.buffer, *passes);
      return goes_on ? loop.steps : 0;
    };
    return {.start = read, .steps_back = steps_back, .timed = loop.timed};
  }

  Bound operator()(const Wait& /*wait*/) const {
    return {.start = [queue = queue](cl::Event*) { queue.finish(); }};
  }

  Bound operator()(const Transfer& transfer) const {
    const bool uploads = At(transfer.to).handle()() != nullptr;
    cl::Buffer buffer = BufferNamed(uploads ? transfer.to : transfer.from);
    const std::span<std::byte> host = At(uploads ? transfer.from : transfer.to).Read().bytes();
    if (transfer.by_mapping) {
      return {.start = [queue = queue, buffer, host, uploads](cl::Event*) {
        const cl_map_flags access = uploads ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_READ;
        void* mapped = queue.enqueueMapBuffer(buffer, CL_TRUE, access, 0, host.size());
        std::memcpy(uploads ? mapped : host.data(), uploads ? host.data() : mapped, host.size());
        queue.enqueueUnmapMemObject(buffer, mapped);
      }};
    }
    return {.start = [queue = queue, buffer, host, uploads](cl::Event*) {
      if (uploads) {
        queue.enqueueWriteBuffer(buffer, CL_FALSE, 0, host.size(), host.data());
      } else {
        queue.enqueueReadBuffer(buffer, CL_FALSE, 0, host.size(), host.data());
      }
    }};
  }

  Bound operator()(const OnHost& work) const {
    return {.start = [run = work.run, arrays = HostArrays()](cl::Event*) { run(arrays); },
            .timed = work.timed};
  }

  Bound operator()(const DriverCalls& calls) const {
    DriverObjects objects{.queue = queue(), .on_host = HostArrays()};
    if (calls.uses_program) objects.program = bindings.programs.at("")();
    objects.bind = [binder = *this, samplers = std::vector<cl::Sampler>()](const Launch& launch) mutable {
      cl::Kernel kernel = binder.KernelFor(launch, samplers);
      return std::exchange(kernel(), nullptr);
    };
    for (const auto& [name, memory] : memories) {
      if (cl_mem handle = memory->handle()()) objects.buffers[name] = handle;
    }
    return {.start = [run = calls.prepare(objects)](cl::Event*) { run(); }, .timed = calls.timed};
  }

  cl::Kernel KernelFor(const Launch& launch, std::vector<cl::Sampler>& samplers) const {
    cl::Kernel kernel = opencl::KernelNamed(bindings.programs.at(launch.program), launch.kernel);
    for (cl_uint i = 0; i < launch.arguments.size(); ++i)
      SetArgument(kernel, i, launch.arguments[i], samplers);
    return kernel;
  }

  bool is_on_host() const { return queue() == nullptr; }

  Memory& At(const std::string& buffer) const {
    const auto found = memories.find(buffer);
    if (found == memories.end()) throw Error("there is no buffer '{}'", buffer);
    return *found->second;
  }

  cl::Buffer BufferNamed(const std::string& name) const { return cl::Buffer(At(name).handle()(), true); }
  std::size_t BytesOf(const std::string& name) const { return At(name).handle().getInfo<CL_MEM_SIZE>(); }

  Arrays HostArrays() const {
    Arrays arrays;
    for (const auto& [name, memory] : memories) {
      if (memory->handle()() == nullptr) arrays.Add(name, memory->Read());
    }
    return arrays;
  }

  void SetArgument(cl::Kernel& kernel, cl_uint index, const Argument& argument,
                   std::vector<cl::Sampler>& samplers) const {
    if (const auto* buffer = std::get_if<std::string>(&argument)) {
      kernel.setArg(index, At(*buffer).handle());
    } else if (const auto* scalar = std::get_if<Scalar>(&argument)) {
      kernel.setArg(index, scalar->bytes.size(), scalar->bytes.data());
    } else if (const auto* local = std::get_if<LocalMemory>(&argument)) {
      kernel.setArg(index, cl::Local(local->bytes));
    } else if (const auto* sampler = std::get_if<ImageSampler>(&argument)) {
      kernel.setArg(index, samplers.emplace_back(queue.getInfo<CL_QUEUE_CONTEXT>(), sampler->normalized,
                                                 sampler->addressing, sampler->filter));
    } else {
      kernel.setArg(index, cl::Buffer());
    }
  }

  const Bindings& bindings;
  const Memories& memories;
  const cl::CommandQueue& queue;
};

}  // namespace

BoundSteps::Step BindStep(const Step& step, const Bindings& bindings, const Memories& memories) {
  return std::visit(Binder{bindings, memories, bindings.queue}, step);
}

}  // namespace clgauge
