#include "output/profile/capture.h"

#include <algorithm>

#include <fmt/ranges.h>

#include "support/table.h"
#include "support/text.h"
#include "support/units.h"

namespace clgauge {
namespace {

using profile::CapturedKernel;
using profile::Obstacle;

std::string ReasonFor(const CapturedKernel& kernel) {
  switch (kernel.obstacle) {
    case Obstacle::kNone:
      return kernel.error;
    case Obstacle::kNoSource:
      return "it has no source, since it was made from a binary or SPIR-V. If the program keeps binaries "
             "between runs, empty its cache.";
    case Obstacle::kSharedVirtualMemory:
      return "it uses shared virtual memory.";
    case Obstacle::kUnsupportedArgument:
      return "an argument is a pipe, an image of other than two dimensions, or was set by an extension.";
    case Obstacle::kTooLarge:
      return fmt::format(
          "its buffers pass the limit of {} for a launch, or of {} for all kernels (use --only).",
          FormatBytes(profile::kMostBytesOfLaunch), FormatBytes(profile::kMostBytesOfProcess));
    case Obstacle::kUserEvents:
      return "a user event was open at each launch, so waiting for it could have hung the program.";
    case Obstacle::kNotRead:
      return "the driver could not copy its buffers. The device may be out of memory.";
    case Obstacle::kNotWritten:
      return "the disk is full, or the program ended during the launch.";
  }
  return "";
}

}  // namespace

std::string CaptureReport(const std::vector<CapturedKernel>& kernels, const std::vector<std::string>& only) {
  Table table{{{"captured"}, {"global size", Align::kRight}}};
  std::string refusals;
  for (const CapturedKernel& kernel : kernels) {
    if (kernel.description.empty()) {
      refusals += Wrap(fmt::format("{} was not captured: {}", kernel.name, ReasonFor(kernel)));
    } else {
      table.rows.push_back({kernel.description.string(), fmt::format("{}", fmt::join(kernel.global, "x"))});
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
