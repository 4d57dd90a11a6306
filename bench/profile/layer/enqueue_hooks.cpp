// The calls that enqueue a command or wait for one, each with what it asks for.
#include <tuple>
#include <type_traits>

#include "profile/layer/call.h"
#include "profile/layer/command.h"

namespace clgauge::profile::layer {
namespace {

using Size = std::size_t;
using Sizes = const std::size_t*;

template <auto kEntry, typename Describe, typename Result, typename... Arguments>
Result Enqueue(cl_command_queue queue, Arguments... arguments) {
  const Command command = Describe()(arguments...);
  std::tuple passed(queue, arguments...);
  cl_event*& event = std::get<cl_event*>(passed);
  Enqueueing enqueueing(queue, command, std::get<const cl_event*>(passed) != nullptr, event);
  event = enqueueing.event();
  const Result result = std::apply(driver.*kEntry, passed);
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

// A number that tells local sizes apart.
Size GroupShape(Sizes local, cl_uint dimensions) {
  Size shape = 0;
  for (cl_uint i = 0; local != nullptr && dimensions <= 3 && i < dimensions; ++i)
    shape = shape << 16 | local[i];
  return shape;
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

cl_int Finish(cl_command_queue queue) {
  const Call call(Operation::kWait);
  const cl_int status = driver.clFinish(queue);
  NoteWait(call.begin(), queue);
  return status;
}

cl_int WaitForEvents(cl_uint count, const cl_event* events) {
  const Call call(Operation::kWait);
  const cl_int status = driver.clWaitForEvents(count, events);
  NoteWait(call.begin(), nullptr);
  return status;
}

}  // namespace

void HookCommands(Dispatch& table) {
  Hook<&Dispatch::clEnqueueNDRangeKernel>(
      table, [](cl_kernel kernel, cl_uint dimensions, Sizes, Sizes global, Sizes local, auto...) {
        return Command{.operation = Operation::kLaunch,
                       .size = Volume(global, dimensions),
                       .kernel = kernel,
                       .group_shape = GroupShape(local, dimensions)};
      });
  Hook<&Dispatch::clEnqueueTask>(table, [](cl_kernel kernel, auto...) {
    return Command{.operation = Operation::kLaunch, .size = 1, .kernel = kernel};
  });
  HookTransfers(table);
  HookCopies(table);
  HookMaps(table);
  table.clFinish = Finish;
  table.clWaitForEvents = WaitForEvents;
  table.clFlush = Timed<&Dispatch::clFlush, Operation::kWait>;
}

}  // namespace clgauge::profile::layer
