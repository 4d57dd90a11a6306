#include "output/profile/report.h"

#include <span>
#include <utility>

#include <fmt/format.h>

#include "output/profile/advice.h"
#include "support/table.h"
#include "support/text.h"
#include "support/units.h"

namespace clgauge {
namespace {

using profile::KernelTotal;
using profile::Operation;
using profile::Profile;

constexpr std::size_t kMostKernelsShown = 8;

std::string Time(double seconds) { return seconds > 0 ? FormatSeconds(seconds) : "-"; }

std::string Share(double seconds, const Profile& profile) {
  return seconds > 0 ? FormatPercent(seconds / profile.wall_seconds) : "";
}

std::string Heading(const Profile& profile, const std::string& program) {
  std::vector<std::string> devices;
  devices.reserve(profile.devices.size());
  for (std::size_t i = 0; i < profile.devices.size(); ++i) devices.push_back(profile.NameOfDevice(i));
  return Wrap(fmt::format("{} ran for {}{}{}", program, FormatSeconds(profile.wall_seconds),
                          devices.empty() ? "" : " on " + Join(devices, " and "),
                          profile.exit.ok() ? "" : ", and " + profile.exit.Describe()));
}

std::string BytesMoved(const Profile& profile) {
  std::vector<std::string> parts;
  for (const auto& [operation, words] : {std::pair{Operation::kUpload, "uploaded"},
                                         {Operation::kDownload, "downloaded"},
                                         {Operation::kCopy, "copied or filled"},
                                         {Operation::kMap, "mapped"}}) {
    const double bytes = profile.Sum({operation}).bytes;
    if (bytes > 0) parts.push_back(fmt::format("{} {}", FormatBytes(bytes), words));
  }
  return Join(parts, ", ");
}

std::string SplitTable(const Profile& profile) {
  Table table{{{"where"}, {"time", Align::kRight}, {"share", Align::kRight}, {""}}};
  const auto add = [&](const char* part, double seconds, const std::string& remark) {
    table.rows.push_back({part, Time(seconds), Share(seconds, profile), remark});
  };
  std::uint64_t launches = 0;
  for (const KernelTotal& kernel : profile.kernels) launches += kernel.launches;
  const profile::TimeSplit& split = profile.split;
  add("start-up", split.start_up, "drivers, contexts and queues, and shutting them down");
  add("builds", split.builds, Counted(profile.Builds().count, "build"));
  add("transfers", split.transfers, BytesMoved(profile));
  add("kernels", split.kernels, Counted(launches, "launch", "launches"));
  if (split.unexplained > 0.005 * profile.wall_seconds)
    add("unexplained", split.unexplained, "commands that were not timed may have run");
  add("waiting", split.waiting,
      profile.first_touch_seconds > 0.1 * split.waiting
          ? fmt::format("in other OpenCL calls, and {} to touch fresh buffers",
                        FormatSeconds(profile.first_touch_seconds))
          : "in other OpenCL calls, while the device is idle");
  add("host", split.host, "outside OpenCL, while the device is idle");
  if (split.profiler > 0.005 * profile.wall_seconds)
    add("clgauge", split.profiler, "comparing or capturing data");
  return table.Aligned("  ");
}

std::string RemarksOn(const KernelTotal& kernel) {
  std::vector<std::string> remarks;
  if (kernel.tuned > 0) remarks.push_back(fmt::format("{} tuned", fmt::group_digits(kernel.tuned)));
  if (kernel.timed == 0) remarks.emplace_back("none could be timed");
  if (kernel.timed > 0 && kernel.timed < kernel.launches)
    remarks.push_back(fmt::format("estimated from {}", fmt::group_digits(kernel.timed)));
  if (kernel.fresh_bytes > 0) remarks.push_back("with the first touch of " + FormatBytes(kernel.fresh_bytes));
  return Join(remarks, ", ");
}

std::string KernelTable(const Profile& profile) {
  Table table{{{"kernel"},
               {"time", Align::kRight},
               {"share", Align::kRight},
               {"launches", Align::kRight},
               {"each", Align::kRight},
               {""}}};
  const std::span kernels(profile.kernels);
  const std::size_t shown = kernels.size() <= kMostKernelsShown ? kernels.size() : kMostKernelsShown - 1;
  const auto add = [&](const std::string& name, const KernelTotal& kernel) {
    table.rows.push_back({name, Time(kernel.seconds), Share(kernel.seconds, profile),
                          fmt::format("{}", fmt::group_digits(kernel.launches)),
                          Time(kernel.seconds / static_cast<double>(kernel.launches)), RemarksOn(kernel)});
  };
  for (const KernelTotal& kernel : kernels.first(shown)) {
    add(kernel.device == 0 ? kernel.name : kernel.name + " on " + profile.NameOfDevice(kernel.device),
        kernel);
  }
  KernelTotal others;
  for (const KernelTotal& kernel : kernels.subspan(shown)) {
    others.launches += kernel.launches;
    others.timed += kernel.timed;
    others.tuned += kernel.tuned;
    others.seconds += kernel.seconds;
  }
  if (others.launches > 0) add(fmt::format("{} more", kernels.size() - shown), others);
  return table.Aligned("  ");
}

std::string FindingText(const profile::Bottleneck& finding, const Profile& profile,
                        const std::vector<std::string>& words) {
  const std::string indent(11, ' ');
  const Advice advice = AdviseOn(finding, profile);
  std::string text =
      fmt::format("{:>9}  {} [{}]\n", FormatSeconds(finding.seconds), advice.headline, IdOf(finding.kind));
  text += Wrap(
      advice.text + (advice.family.empty() ? "" : fmt::format(" See 'clgauge explain {}'.", advice.family)),
      indent);
  if (finding.kind != profile::BottleneckKind::kKernelBound) return text;
  for (const std::string& command : DiagnosingCommands(finding.kernel, words)) {
    text += fmt::format("{}  {}\n", indent, OneLine(command));
  }
  return text;
}

}  // namespace

std::string ProfileReport(const Profile& profile, const std::vector<profile::Bottleneck>& findings,
                          const std::vector<std::string>& words) {
  std::string text = Heading(profile, words.at(0));
  if (profile.calls.empty() && profile.kernels.empty()) return text;
  text += '\n' + SplitTable(profile);
  if (!profile.kernels.empty()) text += '\n' + KernelTable(profile);
  if (!findings.empty()) text += "\nFindings, the costliest first:\n";
  if (findings.empty() && !profile.kernels.empty()) text += "\nNo one cause takes a real share of the run.\n";
  for (const profile::Bottleneck& finding : findings) text += FindingText(finding, profile, words);
  return text;
}

std::string WhyLayerCannotLoad(const profile::Loading& loading) {
  if (loading.loader_without_layers.empty() || !loading.loader_in_front.empty()) return "";
  const std::string library = OneLine(loading.loader_without_layers.string());
  if (loading.is_driver) {
    return fmt::format(
        "{} is a driver and no loader, so it has no layers. Install ocl-icd 2.3 or later, name the "
        "driver in a file in /etc/OpenCL/vendors, and let the program find that loader first.",
        library);
  }
  return fmt::format(
      "the loader {} has no layers, and no other that finds the same drivers was found. Install "
      "ocl-icd 2.3 or later (ocl-icd-libopencl1).",
      library);
}

std::vector<std::string> RecordingWarnings(const profile::Recording& recording) {
  std::vector<std::string> warnings;
  if (recording.lost_processes > 0) {
    warnings.push_back(fmt::format("{} left no log. If the disk is full, set TMPDIR to a folder with room.",
                                   Counted(recording.lost_processes, "process", "processes")));
  } else if (const std::string obstacle = WhyLayerCannotLoad(recording.loading);
             recording.processes.empty() && !obstacle.empty()) {
    warnings.push_back("no OpenCL call was seen: " + obstacle);
  } else if (recording.processes.empty()) {
    warnings.emplace_back(
        "no OpenCL call was seen. That may be because the program:\n"
        "  - made none: it may need an option to use OpenCL, or have found no driver (see 'clgauge "
        "devices')\n"
        "  - brings a loader (libOpenCL) that has no layers, or links a driver directly\n"
        "  - loses the environment or the temporary folder, as under sudo, in a sandbox or in a container\n"
        "  - is a 32-bit program, or leaves the work to a server that was already running");
  }
  std::uint64_t left_out = 0;
  for (const profile::RecordedProcess& process : recording.processes) left_out += process.spans_left_out;
  if (left_out > 0) {
    warnings.push_back(fmt::format("the trace had no room for the last {}. The report covers the whole run.",
                                   Counted(left_out, "event")));
  }
  return warnings;
}

}  // namespace clgauge
