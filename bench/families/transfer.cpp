#include "model/family.h"
#include "support/text.h"
#include "support/units.h"

namespace clgauge::families::transfer {
namespace {

using std::uint8_t;

DefaultPoints PointsFor(const Device& device) {
  const Sweep direction{"direction", {"upload", "download"}};
  DefaultPoints points{.key = Grid({direction, {"bytes", {4096, device.is_cpu() ? 1 << 26 : 1 << 28}}})};
  if (!device.is_cpu()) points.further = Grid({direction, {"bytes", {1 << 16, 1 << 20, 1 << 24}}});
  return points;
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

Sentence Largest(const std::string& direction) {
  return [direction](const Readings& readings) -> std::string {
    const auto pageable = readings.Last("pageable", {{"direction", direction}});
    if (!pageable) return "";
    const std::size_t bytes = pageable->Size("bytes");
    std::vector<std::string> rates;
    for (const char* variant : {"pageable", "mapped", "pinned"}) {
      if (const auto reading = readings.Last(variant, {{"direction", direction}, {"bytes", bytes}})) {
        rates.push_back(fmt::format("{} {}", reading->RateText(), variant));
      }
    }
    return fmt::format("One {} of {} runs at {}.", direction, FormatBytes(static_cast<double>(bytes)),
                       Join(rates, ", "));
  };
}

std::string Smallest(const Readings& readings) {
  const std::vector<Reading> series = readings.Series("pageable", {{"direction", "upload"}});
  if (series.size() < 2) return "";
  const Reading& smallest = series.front();
  return fmt::format("A pageable upload of {} takes {}, at {} of the largest one's rate.",
                     FormatBytes(static_cast<double>(smallest.Size("bytes"))),
                     FormatSeconds(smallest.seconds), FormatPercent(smallest.Rate() / series.back().Rate()));
}

std::string Pinning(const Readings& readings) {
  if (readings.on_cpu()) return "This device uses the host's memory, so each of these is a plain copy.";
  return Contrast("pinned", "pageable", "the device can read pinned memory itself, with no copy in between",
                  {{"direction", "upload"}})(readings);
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
               {.name = "bytes", .meaning = "the size of the one transfer"}},
      .points = PointsFor,
      .problem = ProblemAt,
      .variants = {{"pageable", "A read or write command, with ordinary host memory.", Pageable},
                   {"mapped", "The host maps the device's buffer, copies with memcpy, and unmaps it.",
                    Mapped},
                   {"pinned", "A read or write command, with host memory from CL_MEM_ALLOC_HOST_PTR.",
                    Pinned}},
      .finding = {Largest("upload"), Largest("download"), Pinning, Smallest},
  };
}

}  // namespace clgauge::families::transfer
