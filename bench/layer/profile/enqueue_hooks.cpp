// The calls that enqueue a command, each with what it asks for.
#include <tuple>
#include <type_traits>

#include "layer/profile/call.h"
#include "layer/profile/command.h"

namespace clgauge::layer {
namespace {

using Size = std::size_t;
using Sizes = const std::size_t*;

// A command has used the memory, so a launch will not be the first to.
void NoteUse(cl_mem handle) {
  const std::shared_ptr<Memory> memory = MemoryOf(handle);
  if (memory != nullptr) Touch(*memory);
}
void NoteUse(const auto& /*other*/) {}

// The count stands just before the list.
template <std::size_t kAt = 1>
std::span<const cl_event> WaitListIn(const auto& arguments) {
  if constexpr (std::is_same_v<std::remove_cvref_t<decltype(std::get<kAt>(arguments))>, const cl_event*>) {
    return ListOf(std::get<kAt>(arguments), std::get<kAt - 1>(arguments));
  } else {
    return WaitListIn<kAt + 1>(arguments);
  }
}

template <auto kEntry, typename Describe, typename Result, typename... Arguments>
Result Enqueue(cl_command_queue queue, Arguments... arguments) {
  const Command command = Describe()(arguments...);
  (NoteUse(arguments), ...);
  std::tuple passed(queue, arguments...);
  cl_event*& event = std::get<cl_event*>(passed);
  Enqueueing enqueueing(queue, command, WaitListIn(passed), event);
  event = enqueueing.event();
  const Result result = std::apply(below_profiling.*kEntry, passed);
  if constexpr (std::is_pointer_v<Result>) {
    enqueueing.End(result != nullptr);
  } else {
    enqueueing.End(result == CL_SUCCESS);
  }
  return result;
}

// `Describe` makes a Command of the arguments after the queue.
template <auto kEntry, typename Describe>
void Hook(Dispatch& table, Describe /*describe*/) {
  table.*kEntry = Enqueue<kEntry, Describe>;
}

// The driver has not checked the arguments yet.
Size Volume(Sizes sizes, cl_uint dimensions = 3) {
  if (sizes == nullptr || dimensions > 3) return 0;
  Size volume = 1;
  for (cl_uint i = 0; i < dimensions; ++i) volume *= sizes[i];
  return volume;
}

Size ImageBytes(cl_mem image, Sizes region) {
  return Volume(region) * Info<Size>(driver.clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE);
}

Command LaunchOf(cl_kernel kernel, cl_uint dimensions, Sizes global, Sizes local) {
  Command launch{.operation = Operation::kLaunch, .size = Volume(global, dimensions), .kernel = kernel};
  for (cl_uint i = 0; launch.size > 0 && i < dimensions; ++i) {
    launch.global[i] = global[i];
    if (local != nullptr) launch.local[i] = static_cast<std::uint16_t>(local[i]);
  }
  return launch;
}

template <Operation kOperation>
constexpr auto kOfBuffer = [](cl_mem, cl_bool blocks, Size, Size bytes, const void* host, auto...) {
  return Command{kOperation, bytes, blocks != CL_FALSE, host};
};

template <Operation kOperation>
constexpr auto kOfRectangle = [](cl_mem, cl_bool blocks, Sizes, Sizes, Sizes region, auto...) {
  return Command{kOperation, Volume(region), blocks != CL_FALSE};
};

template <Operation kOperation>
constexpr auto kOfImage = [](cl_mem image, cl_bool blocks, Sizes, Sizes region, Size row_pitch,
                             Size slice_pitch, const void* host, auto...) {
  const bool is_packed = row_pitch == 0 && slice_pitch == 0;
  return Command{kOperation, ImageBytes(image, region), blocks != CL_FALSE, is_packed ? host : nullptr};
};

Command Copy(Size bytes) { return {Operation::kCopy, bytes}; }
Command Map(Size bytes, cl_bool blocks) { return {Operation::kMap, bytes, blocks != CL_FALSE}; }

void HookTransfers(Dispatch& table) {
  Hook<&Dispatch::clEnqueueWriteBuffer>(table, kOfBuffer<Operation::kUpload>);
  Hook<&Dispatch::clEnqueueReadBuffer>(table, kOfBuffer<Operation::kDownload>);
  Hook<&Dispatch::clEnqueueWriteBufferRect>(table, kOfRectangle<Operation::kUpload>);
  Hook<&Dispatch::clEnqueueReadBufferRect>(table, kOfRectangle<Operation::kDownload>);
  Hook<&Dispatch::clEnqueueWriteImage>(table, kOfImage<Operation::kUpload>);
  Hook<&Dispatch::clEnqueueReadImage>(table, kOfImage<Operation::kDownload>);
}

void HookCopies(Dispatch& table) {
  Hook<&Dispatch::clEnqueueCopyBuffer>(
      table, [](cl_mem, cl_mem, Size, Size, Size bytes, auto...) { return Copy(bytes); });
  Hook<&Dispatch::clEnqueueCopyBufferRect>(
      table, [](cl_mem, cl_mem, Sizes, Sizes, Sizes region, auto...) { return Copy(Volume(region)); });
  Hook<&Dispatch::clEnqueueCopyImage>(table, [](cl_mem image, cl_mem, Sizes, Sizes, Sizes region, auto...) {
    return Copy(ImageBytes(image, region));
  });
  Hook<&Dispatch::clEnqueueCopyImageToBuffer>(table, [](cl_mem image, cl_mem, Sizes, Sizes region, auto...) {
    return Copy(ImageBytes(image, region));
  });
  Hook<&Dispatch::clEnqueueCopyBufferToImage>(table, [](cl_mem, cl_mem image, Size, Sizes, Sizes region,
                                                        auto...) { return Copy(ImageBytes(image, region)); });
  Hook<&Dispatch::clEnqueueFillBuffer>(
      table, [](cl_mem, const void*, Size, Size, Size bytes, auto...) { return Copy(bytes); });
  Hook<&Dispatch::clEnqueueFillImage>(table, [](cl_mem image, const void*, Sizes, Sizes region, auto...) {
    return Copy(ImageBytes(image, region));
  });
  Hook<&Dispatch::clEnqueueMigrateMemObjects>(table, [](auto...) { return Copy(0); });
  Hook<&Dispatch::clEnqueueSVMMemcpy>(table, [](cl_bool blocks, void*, const void*, Size bytes, auto...) {
    return Command{Operation::kCopy, bytes, blocks != CL_FALSE};
  });
  Hook<&Dispatch::clEnqueueSVMMemFill>(
      table, [](void*, const void*, Size, Size bytes, auto...) { return Copy(bytes); });
  Hook<&Dispatch::clEnqueueSVMMigrateMem>(table, [](auto...) { return Copy(0); });
}

void HookMaps(Dispatch& table) {
  Hook<&Dispatch::clEnqueueMapBuffer>(table, [](cl_mem, cl_bool blocks, cl_map_flags, Size, Size bytes,
                                                auto...) { return Map(bytes, blocks); });
  Hook<&Dispatch::clEnqueueMapImage>(
      table, [](cl_mem image, cl_bool blocks, cl_map_flags, Sizes, Sizes region, auto...) {
        return Map(ImageBytes(image, region), blocks);
      });
  Hook<&Dispatch::clEnqueueUnmapMemObject>(table, [](auto...) { return Map(0, CL_FALSE); });
  Hook<&Dispatch::clEnqueueSVMMap>(
      table, [](cl_bool blocks, cl_map_flags, void*, Size bytes, auto...) { return Map(bytes, blocks); });
  Hook<&Dispatch::clEnqueueSVMUnmap>(table, [](auto...) { return Map(0, CL_FALSE); });
}

void HookOthers(Dispatch& table) {
  constexpr auto kBarrier = [](auto...) {
    return Command{.operation = Operation::kOtherCommand, .is_barrier = true};
  };
  constexpr auto kWork = [](auto...) { return Command{Operation::kOtherCommand}; };
  Hook<&Dispatch::clEnqueueMarkerWithWaitList>(table, kBarrier);
  Hook<&Dispatch::clEnqueueBarrierWithWaitList>(table, kBarrier);
  table.clEnqueueMarker = [](cl_command_queue queue, cl_event* event) {
    const Command marker{.operation = Operation::kOtherCommand, .is_barrier = true};
    Enqueueing enqueueing(queue, marker, {}, event);
    const cl_int status = below_profiling.clEnqueueMarker(queue, event);
    enqueueing.End(status == CL_SUCCESS);
    return status;
  };
  Hook<&Dispatch::clEnqueueNativeKernel>(table, kWork);
  Hook<&Dispatch::clEnqueueAcquireGLObjects>(table, kWork);
  Hook<&Dispatch::clEnqueueReleaseGLObjects>(table, kWork);
}

}  // namespace

void TimeCommands(Dispatch& table) {
  Hook<&Dispatch::clEnqueueNDRangeKernel>(
      table, [](cl_kernel kernel, cl_uint dimensions, Sizes, Sizes global, Sizes local, auto...) {
        return LaunchOf(kernel, dimensions, global, local);
      });
  Hook<&Dispatch::clEnqueueTask>(table, [](cl_kernel kernel, auto...) {
    constexpr Size kOne = 1;
    return LaunchOf(kernel, 1, &kOne, &kOne);
  });
  HookTransfers(table);
  HookCopies(table);
  HookMaps(table);
  HookOthers(table);
}

}  // namespace clgauge::layer
