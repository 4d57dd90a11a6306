#include <algorithm>
#include <memory>

#include "model/family.h"
#include "opencl/api.h"

namespace clgauge::families::transfer {
namespace {

using std::uint8_t;

DefaultPoints PointsFor(const Device& device) {
  const std::size_t largest = device.is_cpu() ? 1 << 26 : 1 << 28;
  Sweep bytes{"bytes", {4096, largest}};
  if (!device.is_cpu()) bytes.values.insert(bytes.values.end(), {1 << 16, 1 << 20, 1 << 24});
  return {.key = {{{"direction", "upload"}, {"bytes", largest}}},
          .further = Grid({{"direction", {"upload", "download"}}, bytes})};
}

Problem ProblemAt(const Point& at, const Device& /*device*/) {
  const std::size_t bytes = at.Size("bytes");
  const auto oracle = [](const Arrays& inputs) {
    const auto judge = [sent = inputs.In<uint8_t>("source")](const HostArray& target) {
      const auto got = target.As<const uint8_t>();
      if (!std::ranges::equal(got, sent)) {  // far quicker than the search for the first wrong byte
        RequireEach("target", got, [&](std::size_t i) { return Expected{static_cast<double>(sent[i])}; });
      }
      return Remarks();
    };
    return std::vector{Check{"target", judge}};
  };
  // No byte is 0 or 255, so memory that is fresh or poisoned never passes for a copy.
  return {.buffers = {Input<uint8_t>("source", bytes, Uniform(1, 255)), Output<uint8_t>("target", bytes)},
          .oracle = oracle,
          .work = {.bytes = static_cast<double>(bytes)}};
}

Method Moving(HostMemory memory, bool by_mapping, const Point& at) {
  return {.steps = {Transfer{"source", "target", by_mapping}},
          .placed_on_host = {{at.Word("direction") == "upload" ? "source" : "target", memory}}};
}

Method Pageable(const Point& at, const Device& /*device*/) {
  return Moving(HostMemory::kPageable, false, at);
}

Method Pinned(const Point& at, const Device& /*device*/) { return Moving(HostMemory::kPinned, false, at); }

Method Mapped(const Point& at, const Device& device) {
  Method method = Moving(HostMemory::kPageable, true, at);
  if (device.shares_host_memory) method.label = "zero-copy map, then memcpy";
  return method;
}

// The bytes pass through a buffer that replaces the last iteration's. A copy on the device connects it to the
// problem's: untimed after an upload, but timed before a download, where it is the new buffer's first use.
Method NewBuffer(const Point& at, const Device& /*device*/) {
  const std::size_t bytes = at.Size("bytes");
  const bool uploads = at.Word("direction") == "upload";
  const auto fresh = std::make_shared<std::weak_ptr<cl::Buffer>>();
  const auto move = [=](const DriverObjects& objects) {
    cl::CommandQueue queue(objects.queue, true);
    const auto buffer = std::make_shared<cl::Buffer>();
    *fresh = buffer;
    return [=, context = queue.getInfo<CL_QUEUE_CONTEXT>(),
            host = objects.on_host.At(uploads ? "source" : "target"), handles = objects.buffers] {
      *buffer = cl::Buffer();
      *buffer = cl::Buffer(context, CL_MEM_READ_WRITE, bytes);
      if (uploads) {
        queue.enqueueWriteBuffer(*buffer, CL_FALSE, 0, bytes, host.bytes().data());
      } else {
        queue.enqueueCopyBuffer(cl::Buffer(handles.at("source"), true), *buffer, 0, 0, bytes);
        queue.enqueueReadBuffer(*buffer, CL_FALSE, 0, bytes, host.bytes().data());
      }
    };
  };
  const auto deliver = [=](const DriverObjects& objects) {
    return [bytes, buffer = fresh->lock(), queue = cl::CommandQueue(objects.queue, true),
            target = cl::Buffer(objects.buffers.at("target"), true)] {
      queue.enqueueCopyBuffer(*buffer, target, 0, 0, bytes);
    };
  };
  Method method = Moving(HostMemory::kPageable, false, at);
  method.steps = {DriverCalls{move}};
  if (uploads) method.steps.emplace_back(DriverCalls{.prepare = deliver, .timed = false});
  return method;
}

bool IsUpload(const Point& at, const Device& /*device*/) { return at.Word("direction") == "upload"; }

FactFinder Largest(const std::string& direction) {
  return [direction](const Readings& readings) -> std::optional<Fact> {
    const auto pair = readings.Pair("pageable", "pinned", {{"direction", direction}});
    if (!pair) return std::nullopt;
    return Fact{direction,
                "One " + direction +
                    " of {bytes} runs at {pageable} with ordinary host memory, and at {pinned} with pinned.",
                {{"bytes", Figure::Bytes(pair->first.Size("bytes"))},
                 {"pageable", Figure::RateOf(pair->first)},
                 {"pinned", Figure::RateOf(pair->second)}}};
  };
}

std::optional<Fact> Smallest(const Readings& readings) {
  const std::vector<Reading> series = readings.Series("pageable", {{"direction", "upload"}});
  if (series.size() < 2) return std::nullopt;
  return Fact{"smallest",
              "Even an upload of {bytes} takes {seconds}.",
              {{"bytes", Figure::Bytes(series.front().Size("bytes"))},
               {"seconds", Figure::Seconds(series.front().seconds)}}};
}

}  // namespace

Family Describe() {
  return {
      .name = "transfer",
      .question = "What does moving data cost, by kind of buffer?",
      .reading =
          "Each row moves the bytes once, and is timed by the host's clock until they have arrived. Small "
          "transfers show the fixed cost of a command, and large ones the bus. A driver copies pageable "
          "memory through a pinned buffer of its own. Where device and host share memory a map copies "
          "nothing, and its row is labelled zero-copy: what it times is the program's own memcpy.",
      .axes = {{.name = "direction", .meaning = "to the device, or from it", .words = {"upload", "download"}},
               {.name = "bytes", .meaning = "the size of the one transfer", .growth = 1}},
      .points = PointsFor,
      .problem = ProblemAt,
      .variants = {{"new_buffer",
                    "As pageable, but it creates the device's buffer anew each time.",
                    NewBuffer,
                    {},
                    IsUpload},
                   {"pageable", "A read or write command, with ordinary host memory.", Pageable},
                   {"mapped", "The host maps the device's buffer, copies with memcpy, and unmaps it.",
                    Mapped},
                   {"pinned", "A read or write command, with host memory from CL_MEM_ALLOC_HOST_PTR.",
                    Pinned}},
      .techniques = {{.id = "transfers",
                      .advice = "keep the host's data in pinned memory, from CL_MEM_ALLOC_HOST_PTR",
                      .cure = "pinned",
                      .slow = "pageable",
                      .where = {{"direction", "upload"}},
                      .on = Devices::kWithOwnMemory,
                      .is_on_host = true},
                     {.id = "keep_buffers",
                      .advice = "create each buffer once, and use it again",
                      .cure = "pageable",
                      .slow = "new_buffer",
                      .where = {{"direction", "upload"}},
                      .is_on_host = true}},
      .facts = {Largest("upload"), Largest("download"), Smallest},
  };
}

}  // namespace clgauge::families::transfer
