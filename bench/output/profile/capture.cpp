#include "output/profile/capture.h"

#include <algorithm>

#include <fmt/ranges.h>

#include "support/table.h"
#include "support/text.h"
#include "support/units.h"

namespace clgauge {
using layer::Obstacle;
using profile::CapturedKernel;

std::string WhyNotCaptured(const CapturedKernel& kernel) {
  switch (kernel.obstacle) {
    case Obstacle::kNone:
      return kernel.error;
    case Obstacle::kNoSource:
      return "it has no source, since it was made from a binary or SPIR-V. If the program keeps binaries "
             "between runs, empty its cache.";
    case Obstacle::kMixedOptions:
      return "its parts were compiled with options that differ in more than macros, or its devices have "
             "different builds.";
    case Obstacle::kIndirectMemory:
      return "it reaches shared virtual memory that is no argument of its own, or that clSVMAlloc has not "
             "made.";
    case Obstacle::kUnsupportedArgument:
      return "an argument is a pipe or a 1-D image, has been released, or was set by an extension.";
    case Obstacle::kTooLarge:
      return fmt::format(
          "its buffers pass the limit of {} for a launch, or of {} for all kernels (use --only).",
          FormatBytes(layer::kMostBytesOfLaunch), FormatBytes(layer::kMostBytesOfProcess));
    case Obstacle::kNotRead:
      return "the driver could not copy its buffers. The device may be out of memory.";
    case Obstacle::kNotWritten:
      return "the disk is full, or the program ended during the launch.";
  }
  return "";
}

std::string CaptureReport(const std::vector<CapturedKernel>& kernels, const std::vector<std::string>& only) {
  Table table{{{"captured"},
               {"global size", Align::kRight},
               {"time", Align::kRight},
               {"stands for", Align::kRight},
               {""}}};
  std::string refusals;
  for (const CapturedKernel& kernel : kernels) {
    if (kernel.launches.empty())
      refusals += Wrap(fmt::format("{} was not captured: {}", kernel.name, WhyNotCaptured(kernel)));
    for (const profile::DescribedLaunch& launch : kernel.launches) {
      table.rows.push_back({launch.description.string(), fmt::format("{}", fmt::join(launch.global, "x")),
                            launch.seconds > 0 ? FormatSeconds(launch.seconds) : "-",
                            FormatPercent(kernel.share * launch.share),
                            kernel.device ? "" : "not replayed: clgauge sees no such device"});
    }
  }
  for (const std::string& name : only) {
    if (std::ranges::find(kernels, name, &CapturedKernel::name) != kernels.end()) continue;
    refusals += Wrap(fmt::format("{} was not captured: no kernel of that name was launched.", name));
  }
  if (table.rows.empty())
    return refusals.empty() ? "No kernel was launched, so none was captured.\n" : refusals;
  return fmt::format("{}{}\nNext: clgauge diagnose {}\n", table.Aligned("  "), refusals,
                     ShellQuote(table.rows[0][0].text));
}

}  // namespace clgauge
