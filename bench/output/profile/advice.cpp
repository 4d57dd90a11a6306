#include "output/profile/advice.h"

#include <fmt/format.h>

#include "support/text.h"
#include "support/units.h"

namespace clgauge {
namespace {

using profile::BottleneckKind;
using profile::Operation;
using profile::Profile;

Advice Rebuilds(const Profile& profile) {
  const std::uint64_t builds = profile.Sum({Operation::kRebuild}).count;
  const std::uint64_t kernels = profile.Sum({Operation::kRecreateKernel}).count;
  if (builds == 0) {
    const double wrapping = profile.Sum({Operation::kWrapKernel}).seconds;
    const bool is_wrapped = wrapping > profile.Sum({Operation::kRecreateKernel}).seconds;
    const std::string binding = fmt::format(
        " The host spent {} between making them and their first use, as a binding does "
        "to wrap them. In PyOpenCL, each program.name makes one.",
        FormatSeconds(wrapping));
    return {
        "Kernel objects are made again and again",
        fmt::format("{} for a kernel that already had one. Call clCreateKernel once, and keep the object.{}",
                    Counted(kernels, "object was made", "objects were made"), is_wrapped ? binding : ""),
        "launch"};
  }
  return {"The same source is built again",
          fmt::format("{} an earlier one, with the same options and device. Build once, and keep the program "
                      "and its kernel objects.",
                      Counted(builds, "build repeated", "builds repeated")),
          "compile"};
}

Advice PageableTransfers(const profile::Bottleneck& finding) {
  const std::string moved =
      fmt::format("{} moved {}", Counted(finding.count, "transfer"), FormatBytes(finding.bytes));
  if (finding.pinned_rate == 0) {
    return {"Data is copied, though the device shares the host's memory",
            moved +
                ". Map the buffers with clEnqueueMapBuffer and work in the mapped memory, or make them with "
                "CL_MEM_USE_HOST_PTR.",
            "transfer"};
  }
  return {"Transfers are slower than they would be from pinned memory",
          fmt::format("{} at {}, where pinned memory gives {}. Keep the host's data in a buffer that is made "
                      "with CL_MEM_ALLOC_HOST_PTR and stays mapped, and read and write from there.",
                      moved, FormatScaled(finding.rate, "B/s"), FormatScaled(finding.pinned_rate, "B/s")),
          "transfer"};
}

Advice StartUp(const profile::Bottleneck& finding, const Profile& profile) {
  const double builds = finding.seconds - profile.split.start_up;
  return {
      "Start-up is a large part of the run",
      fmt::format("Drivers and contexts take {}, and first builds {}. Do more work in one process{}.",
                  FormatSeconds(profile.split.start_up), FormatSeconds(builds),
                  builds > profile.split.start_up ? ", or save the programs' binaries and load those" : ""),
      builds > profile.split.start_up ? "compile" : "end_to_end"};
}

Advice KernelBound(const profile::Bottleneck& finding, const Profile& profile) {
  constexpr double kShortLaunch = 20e-6;
  constexpr double kSmallShare = 0.2;
  const std::string headline =
      finding.seconds < kSmallShare * profile.split.kernels
          ? fmt::format("Many kernels share the run, and {} is the costliest", finding.kernel)
          : fmt::format("The kernel {} is a large part of the run", finding.kernel);
  const double each = finding.seconds / static_cast<double>(finding.count);
  if (each >= kShortLaunch) return {headline, "To find what limits it:"};
  return {
      headline,
      fmt::format("At {} each, much of that is the cost of a launch: do more work in each one. To find what "
                  "else limits it:",
                  FormatSeconds(each))};
}

}  // namespace

Advice AdviseOn(const profile::Bottleneck& finding, const Profile& profile) {
  switch (finding.kind) {
    case BottleneckKind::kRebuilds:
      return Rebuilds(profile);
    case BottleneckKind::kRepeatedUploads:
      return {"Unchanged data is uploaded again",
              fmt::format(
                  "{} ({}) sent what the device had been sent before. Upload it once. If a kernel "
                  "overwrites it, restore it on the device with clEnqueueCopyBuffer or clEnqueueFillBuffer.",
                  Counted(finding.count, "upload"), FormatBytes(finding.bytes)),
              "transfer"};
    case BottleneckKind::kRoundTrips:
      return {
          "Data is read back and then uploaded again",
          fmt::format("{} sent back what had been downloaded, unchanged ({} both ways). Leave it on the "
                      "device: pass that buffer to the next kernel, and download only what the host needs.",
                      Counted(finding.count, "upload"), FormatBytes(finding.bytes)),
          "transfer"};
    case BottleneckKind::kWaits:
      return {
          "The host waits after each short launch",
          fmt::format("{} lost {} each. A queue keeps its commands in order, so enqueue many launches and "
                      "wait once. If the host tests a result, test it every few launches.",
                      Counted(finding.count, "wait"),
                      FormatSeconds(finding.seconds / static_cast<double>(finding.count))),
          "launch"};
    case BottleneckKind::kPageableTransfers:
      return PageableTransfers(finding);
    case BottleneckKind::kSmallTransfers:
      return {
          "Many short transfers follow one another",
          fmt::format(
              "{} of {} took {} each. Gather the data and move it at once. Rows with gaps between them go "
              "in one clEnqueueWriteBufferRect or clEnqueueReadBufferRect.",
              Counted(finding.count, "transfer"),
              FormatBytes(finding.bytes / static_cast<double>(finding.count)),
              FormatSeconds(finding.seconds / static_cast<double>(finding.count))),
          "transfer"};
    case BottleneckKind::kAllocations:
      return {"Buffers are made and released again and again",
              fmt::format("{} took the place of a released one of about the same size. Their first uses may "
                          "cost more still. Make buffers once, and use them again.",
                          Counted(finding.count, "buffer")),
              "end_to_end"};
    case BottleneckKind::kStartUp:
      return StartUp(finding, profile);
    case BottleneckKind::kHostBound:
      return {
          "The device is idle while the host is outside OpenCL",
          "No faster kernel will save this time. Find it with a CPU profiler such as perf, or enqueue the "
          "device's next work before the host does its own."};
    case BottleneckKind::kKernelBound:
      return KernelBound(finding, profile);
    case BottleneckKind::kTransferBound:
      return {
          "Moving data is a large part of the run",
          fmt::format("{} moved {}. Keep data on the device from one kernel to the next, move less of it, or "
                      "let a second queue transfer while kernels run.",
                      Counted(finding.count, "transfer"), FormatBytes(finding.bytes)),
          "transfer"};
    case BottleneckKind::kCallBound:
      return {"OpenCL's calls take longer than the work that they ask for",
              "The device is idle while the host enqueues, allocates or waits. Do more work in each launch, "
              "and join "
              "kernels that follow one another. 'clgauge profile --trace' shows each call.",
              "launch"};
    case BottleneckKind::kUnexplained:
      return {"The device may have been busy with commands that were not timed",
              "The timed commands do not explain these waits, or the program ended before their commands "
              "were seen to. "
              "'clgauge profile --trace' times every command, but for those of extensions."};
  }
  return {};
}

std::vector<std::string> DiagnosingCommands(const std::string& kernel,
                                            const std::vector<std::string>& words) {
  std::string capture = fmt::format("clgauge profile --capture kernels --only {} --", ShellQuote(kernel));
  for (const std::string& word : words) capture += ' ' + ShellQuote(word);
  return {capture, "clgauge diagnose " + ShellQuote("kernels/" + kernel + ".toml")};
}

}  // namespace clgauge
