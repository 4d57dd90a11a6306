#include "output/diagnosis/explanation.h"

#include <algorithm>
#include <array>
#include <string_view>

#include <fmt/format.h>

#include "analysis/causes/cause.h"
#include "profile/findings.h"

namespace clgauge::output {
namespace {

struct Habit {
  profile::BottleneckKind cause;
  std::string_view symptom;
  std::string_view cure;
  std::string_view family;
};

constexpr auto kHabits = std::to_array<Habit>({
    {profile::BottleneckKind::kRebuilds, "it builds the same source or makes the same kernel again",
     "Keep the program and its kernel objects.", "compile"},
    {profile::BottleneckKind::kRepeatedUploads, "it uploads data that the device was sent before",
     "Upload it once, and restore it on the device if a kernel overwrites it.", "transfer"},
    {profile::BottleneckKind::kRoundTrips, "it downloads data and uploads it again, unchanged",
     "Leave the data on the device.", "transfer"},
    {profile::BottleneckKind::kWaits, "its host waits after each short launch",
     "Enqueue many launches, and wait once.", "launch"},
    {profile::BottleneckKind::kPageableTransfers, "its transfers are slower than from pinned memory",
     "Transfer from a mapped buffer that was made with CL_MEM_ALLOC_HOST_PTR; where the device shares the "
     "host's memory, map in place of copying.",
     "transfer"},
    {profile::BottleneckKind::kSmallTransfers, "it makes many short transfers, where one would do",
     "Gather the data, and move it at once.", "transfer"},
    {profile::BottleneckKind::kAllocations, "it makes and releases buffers again and again",
     "Make them once, and use them again.", "end_to_end"},
    {profile::BottleneckKind::kStartUp,
     "starting the driver and the first builds are a large part of its run",
     "Do more work in one run, or keep the programs' binaries between runs.", "compile"},
    {profile::BottleneckKind::kHostBound, "the device is idle while the host works outside OpenCL",
     "Find that work with a CPU profiler, or let the device work meanwhile.", ""},
    {profile::BottleneckKind::kKernelBound, "one kernel takes much of its run",
     "`clgauge diagnose -- PROGRAM` tells why, and `clgauge tune -- PROGRAM` makes it faster.", ""},
    {profile::BottleneckKind::kTransferBound, "moving data is a large part of its run",
     "Keep data on the device between kernels, move less, or transfer while kernels run.", "transfer"},
    {profile::BottleneckKind::kCallBound, "OpenCL's calls take longer than the work that they ask for",
     "Do more work in each launch.", "launch"},
    {profile::BottleneckKind::kUnexplained, "it waits for commands that were not timed",
     "`clgauge profile --trace` times every command.", ""},
});

std::vector<Section> Explained(const std::string& heading, const std::string& meaning, std::string_view cure,
                               std::string_view family) {
  Section section{heading, {Paragraph(meaning), Paragraph(std::string(cure))}};
  if (!family.empty()) {
    section.passages.push_back(Paragraph(
        fmt::format("To see what it costs on your device: clgauge --benchmark_filter=^{}/", family)));
  }
  return {section};
}

}  // namespace

std::vector<std::string> FindingIds() {
  std::vector<std::string> ids;
  for (const analysis::Cause& cause : analysis::Causes()) ids.emplace_back(cause.id);
  for (const Habit& habit : kHabits) ids.emplace_back(profile::IdOf(habit.cause));
  return ids;
}

std::vector<Section> ExplainFinding(const std::string& id) {
  for (const analysis::Cause& cause : analysis::Causes()) {
    if (cause.id != id) continue;
    return Explained(fmt::format("{}: {}", id, cause.title),
                     fmt::format("`diagnose` says this of a kernel when {}.", cause.symptom), cause.cure,
                     cause.family);
  }
  for (const Habit& habit : kHabits) {
    if (profile::IdOf(habit.cause) != id) continue;
    return Explained(id, fmt::format("`profile` says this of a program when {}.", habit.symptom), habit.cure,
                     habit.family);
  }
  return {};
}

}  // namespace clgauge::output
