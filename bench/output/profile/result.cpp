#include "output/profile/result.h"

#include <algorithm>
#include <cctype>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "output/profile/advice.h"
#include "output/run_document.h"
#include "results/keys.h"
#include "results/row_name.h"
#include "support/text.h"

namespace clgauge {
namespace {

namespace row_key = results::row_key;
using profile::KernelTotal;
using profile::Profile;
using results::Row;
using results::RowName;

Row TimeRow(const RowName& name, double seconds, std::string_view clock, std::uint64_t iterations = 1) {
  Row row{.name = name.Text(), .real_seconds = seconds, .time_unit = "us"};
  row.fields.Set(row_key::kIterations, static_cast<double>(iterations));
  row.fields.Set(row_key::kClock, std::string(clock));
  return row;
}

// The parts are counters and not rows: where they overlap, one grows when another gets faster.
Row WholeRun(const Profile& profile) {
  Row row = TimeRow({"run", "total"}, profile.wall_seconds, "wall");
  const profile::TimeSplit& split = profile.split;
  for (const auto& [part, seconds] : {std::pair{"start_up", split.start_up},
                                      {"builds", split.builds},
                                      {"transfers", split.transfers},
                                      {"kernels", split.kernels},
                                      {"unexplained", split.unexplained},
                                      {"waiting", split.waiting},
                                      {"host", split.host},
                                      {"profiler", split.profiler}}) {
    row.fields.Set(fmt::format("{}_seconds", part), seconds);
  }
  if (!profile.exit.ok()) {
    // A program that ends early must not pass for a faster one.
    row.outcome = results::Outcome::kFailed;
    row.message = "the program " + profile.exit.Describe();
    row.real_seconds = 0;
  }
  return row;
}

void AddBuilds(const Profile& profile, std::vector<Row>& rows) {
  const profile::Calls builds = profile.Builds();
  if (builds.count == 0) return;
  Row& row = rows.emplace_back(TimeRow({"builds", "total"}, builds.seconds, "wall"));
  row.fields.Set("calls", static_cast<double>(builds.count));
  row.fields.Set("rebuilds", static_cast<double>(profile.Sum({profile::Operation::kRebuild}).count));
}

void AddTransfers(const Profile& profile, std::vector<Row>& rows) {
  const profile::Calls transfers = profile.Transfers();
  if (transfers.seconds == 0) return;
  Row& row = rows.emplace_back(TimeRow({"transfers", "total"}, transfers.seconds, "device"));
  row.fields.Set("calls", static_cast<double>(transfers.count));
  row.fields.Set("bytes", transfers.bytes);
  row.fields.Set("repeated_uploads", static_cast<double>(transfers.unchanged));
  row.fields.Set("round_trips", static_cast<double>(transfers.returned));
}

// A kernel that ran on several models of device has rows for each.
RowName::Axes AxesOf(const KernelTotal& kernel, const Profile& profile) {
  if (std::ranges::count(profile.kernels, kernel.name, &KernelTotal::name) == 1) return {};
  std::string device = profile.NameOfDevice(kernel.device);
  std::ranges::replace_if(
      device, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return {{"device", device}};
}

void AddKernel(const KernelTotal& kernel, const Profile& profile, std::vector<Row>& rows) {
  const RowName::Axes axes = AxesOf(kernel, profile);
  const auto launches = static_cast<double>(kernel.launches);
  for (Row row :
       {TimeRow({"kernel", kernel.name, axes}, kernel.seconds / launches, "device", kernel.launches),
        TimeRow({"kernel_total", kernel.name, axes}, kernel.seconds, "device")}) {
    row.fields.Set("launches", launches);
    row.fields.Set("timed_launches", static_cast<double>(kernel.timed));
    if (kernel.tuned > 0) row.fields.Set("tuned_launches", static_cast<double>(kernel.tuned));
    row.fields.Set(row_key::kSourceHash, fmt::format("{:016x}", kernel.source_hash));
    if (kernel.timed == 0) {
      row.outcome = results::Outcome::kSkipped;
      row.message = "no launch could be timed";
    }
    rows.push_back(std::move(row));
  }
}

results::Finding InWords(const profile::Bottleneck& finding, const Profile& profile) {
  Advice advice = AdviseOn(finding, profile);
  if (finding.kind == profile::BottleneckKind::kKernelBound) {
    advice.text += ' ' + Join(DiagnosingCommands(finding.kernel, {"PROGRAM"}), "; ");
  }
  return {.family = advice.family,
          .text = advice.headline + ". " + advice.text,
          .id = std::string(IdOf(finding.kind)),
          .seconds = finding.seconds};
}

}  // namespace

results::Document ProfileResult(const Profile& profile, const std::vector<profile::Bottleneck>& findings) {
  const Run run{.machine = ThisMachine(profile.devices.empty() ? Device() : profile.devices[0]),
                .is_of_suite = false,
                .is_complete = true};
  results::Document document = DocumentOf(run, {});
  document.rows.push_back(WholeRun(profile));
  AddBuilds(profile, document.rows);
  AddTransfers(profile, document.rows);
  for (const KernelTotal& kernel : profile.kernels) AddKernel(kernel, profile, document.rows);
  for (const profile::Bottleneck& finding : findings) document.findings.push_back(InWords(finding, profile));
  return document;
}

}  // namespace clgauge
