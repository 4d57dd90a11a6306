#include "profile/findings.h"

#include <algorithm>
#include <array>
#include <bit>
#include <initializer_list>

namespace clgauge::profile {
namespace {

// A habit is a waste that the program can drop. It is held against the time after start-up, which is all
// that is left of a longer run.
constexpr double kLeastShareOfWork = 0.05;
constexpr double kLeastShareOfRun = 0.01;
constexpr double kLeastSeconds = 0.002;
constexpr std::uint64_t kLeastRepeats = 3;
constexpr std::uint64_t kLeastShortCalls = 50;
// The other causes are parts of any run, and are named when they dominate.
constexpr double kDominantShare = 0.2;
// A kernel may also dominate the time after start-up alone.
constexpr double kDominantShareOfWork = 0.5;
constexpr double kLeastShareOfDominantKernel = 0.05;

// No part that takes this much is left without a finding.
constexpr double kHalf = 0.5;

constexpr std::uint8_t kLeastLargeMagnitude = std::bit_width(layer::kLeastLargeTransfer);
constexpr double kTransferLatency = 10e-6;
constexpr double kLeastPinnedSpeedup = 1.5;

double Rebuilding(const Profile& profile) {
  // Threads may build side by side.
  return std::min(profile.Sum({Operation::kRebuild, Operation::kRecreateKernel}).seconds,
                  profile.split.builds);
}

double StartingUp(const Profile& profile) {
  return profile.split.start_up + profile.split.builds - Rebuilding(profile);
}

bool IsRealWaste(const Profile& profile, double seconds) {
  const double run = profile.wall_seconds - profile.split.profiler;
  return seconds >=
         std::max({kLeastSeconds, kLeastShareOfRun * run, kLeastShareOfWork * (run - StartingUp(profile))});
}

bool Dominates(const Profile& profile, const Bottleneck& part) {
  const double run = profile.wall_seconds - profile.split.profiler;
  return part.seconds >= kDominantShare * run ||
         (part.kind == BottleneckKind::kKernelBound && part.seconds >= kLeastShareOfDominantKernel * run &&
          part.seconds >= kDominantShareOfWork * (run - StartingUp(profile)));
}

// Transfers that overlap kernels or each other cost the run less than they take.
double ExposedShare(const Profile& profile) {
  const double seconds = profile.Transfers().seconds;
  return seconds > 0 ? std::min(1.0, profile.split.transfers / seconds) : 0;
}

void Blame(const Calls& calls, std::uint64_t count, const Profile& profile, Bottleneck& finding) {
  const double share = static_cast<double>(count) / static_cast<double>(calls.count);
  finding.bytes += share * calls.bytes;
  finding.seconds += share * calls.seconds * ExposedShare(profile);
}

// How many of these were one leg of a round trip.
std::uint64_t Returned(const Profile& profile, const Calls& calls) {
  if (calls.operation != Operation::kDownload) return calls.returned;
  const auto uploads = std::ranges::find_if(profile.calls, [&](const Calls& other) {
    return other.operation == Operation::kUpload && other.device == calls.device &&
           other.magnitude == calls.magnitude;
  });
  return uploads == profile.calls.end() ? 0 : std::min(uploads->returned, calls.count);
}

// What the program's own code, or its binding's, spends on the kernel objects that it makes again.
double Wrapping(const Profile& profile) {
  return std::min(profile.Sum({Operation::kWrapKernel}).seconds, profile.split.host);
}

Bottleneck Rebuilds(const Profile& profile) {
  return {BottleneckKind::kRebuilds, Rebuilding(profile) + Wrapping(profile),
          profile.Sum({Operation::kRebuild, Operation::kRecreateKernel}).count};
}

Bottleneck RepeatedUploads(const Profile& profile) {
  Bottleneck finding{BottleneckKind::kRepeatedUploads};
  for (const Calls& calls : profile.calls) {
    finding.count += calls.unchanged;
    Blame(calls, calls.unchanged, profile, finding);
  }
  return finding;
}

Bottleneck RoundTrips(const Profile& profile) {
  Bottleneck finding{BottleneckKind::kRoundTrips};
  for (const Calls& calls : profile.calls) {
    finding.count += calls.returned;
    Blame(calls, Returned(profile, calls), profile, finding);
  }
  return finding;
}

Bottleneck Waits(const Profile& profile) {
  const Calls stalls = profile.Sum({Operation::kStall});
  if (stalls.count < kLeastShortCalls) return {BottleneckKind::kWaits};
  // The wait may be a small blocking transfer.
  const double most = profile.split.waiting + profile.split.transfers + profile.split.kernels;
  return {BottleneckKind::kWaits, std::min(stalls.seconds, most), stalls.count};
}

// Those that no other finding would do away with.
Bottleneck SmallTransfers(const Profile& profile) {
  Bottleneck finding{BottleneckKind::kSmallTransfers};
  double in_calls = 0;
  for (const Calls& calls : profile.calls) {
    if (calls.followers == 0) continue;
    const std::uint64_t needed =
        calls.count - std::min(calls.count, calls.unchanged + Returned(profile, calls));
    const std::uint64_t count = std::min(calls.followers, needed);
    finding.count += count;
    Blame(calls, count, profile, finding);
    in_calls +=
        calls.queued_followers_seconds * static_cast<double>(count) / static_cast<double>(calls.followers);
  }
  finding.seconds += std::min(in_calls, profile.split.waiting);
  return finding.count < kLeastShortCalls ? Bottleneck{BottleneckKind::kSmallTransfers} : finding;
}

Bottleneck Allocations(const Profile& profile) {
  const Calls made = profile.Sum({Operation::kAllocate, Operation::kReallocate});
  const double share_made_again = static_cast<double>(profile.Sum({Operation::kReallocate}).count) /
                                  static_cast<double>(std::max<std::uint64_t>(made.count, 1));
  const double seconds = profile.Sum({Operation::kReallocate, Operation::kReleaseReallocated}).seconds +
                         share_made_again * profile.first_touch_seconds;
  return {BottleneckKind::kAllocations, std::min(seconds, profile.split.waiting),
          profile.Sum({Operation::kReleaseReallocated}).count};
}

// The large transfers of one direction that no other finding would do away with.
Bottleneck NeededTransfers(const Profile& profile, Operation direction) {
  Bottleneck needed;
  for (const Calls& calls : profile.calls) {
    if (calls.operation != direction || calls.device != 0 || calls.magnitude < kLeastLargeMagnitude) continue;
    const std::uint64_t count =
        calls.count - std::min(calls.count, calls.unchanged + Returned(profile, calls));
    needed.count += count;
    Blame(calls, count, profile, needed);
  }
  return needed;
}

// On the busiest device. Where it shares the host's memory, a map would move nothing at all.
Bottleneck PageableTransfers(const Profile& profile, const MeasurePinned& measure_pinned) {
  if (profile.devices.empty() || profile.devices[0].is_simulator) return {};
  const Bottleneck up = NeededTransfers(profile, Operation::kUpload);
  const Bottleneck down = NeededTransfers(profile, Operation::kDownload);
  Bottleneck finding{BottleneckKind::kPageableTransfers, up.seconds + down.seconds, up.count + down.count,
                     up.bytes + down.bytes};
  if (!IsRealWaste(profile, finding.seconds) || profile.devices[0].shares_host_memory) return finding;

  const std::optional<PinnedRates> pinned = measure_pinned(profile.devices[0]);
  if (!pinned) return {};
  const double taken = finding.seconds / ExposedShare(profile);
  const double possible = up.bytes / pinned->upload + down.bytes / pinned->download +
                          kTransferLatency * static_cast<double>(finding.count);
  if (taken < kLeastPinnedSpeedup * possible) return {};
  finding.seconds *= 1 - possible / taken;
  finding.rate = finding.bytes / taken;
  finding.pinned_rate = finding.bytes / possible;
  return finding;
}

Bottleneck KernelBound(const Profile& profile, const KernelTotal& kernel) {
  return {.kind = BottleneckKind::kKernelBound,
          .seconds = std::min(kernel.seconds, profile.split.kernels),
          .count = kernel.launches,
          .kernel = kernel.name};
}

double Blamed(const std::vector<Bottleneck>& findings, std::initializer_list<BottleneckKind> kinds) {
  double seconds = 0;
  for (const Bottleneck& finding : findings)
    seconds += std::ranges::find(kinds, finding.kind) == kinds.end() ? 0 : finding.seconds;
  return seconds;
}

void AddDominantParts(const Profile& profile, std::vector<Bottleneck>& findings) {
  const double wrapping = Blamed(findings, {BottleneckKind::kRebuilds}) > 0 ? Wrapping(profile) : 0;
  std::vector<Bottleneck> parts{{BottleneckKind::kStartUp, StartingUp(profile)},
                                {BottleneckKind::kHostBound, profile.split.host - wrapping},
                                {BottleneckKind::kUnexplained, profile.split.unexplained}};
  for (const KernelTotal& kernel : profile.kernels) parts.push_back(KernelBound(profile, kernel));
  for (const Bottleneck& part : parts) {
    if (Dominates(profile, part)) findings.push_back(part);
  }
}

// What is left of a part that takes half of the run, after the habits that were found in it.
void AddRestsOfHalves(const Profile& profile, std::vector<Bottleneck>& findings) {
  const TimeSplit& split = profile.split;
  const double half = kHalf * (profile.wall_seconds - split.profiler);
  const Calls transfers = profile.Transfers();
  const double in_transfers =
      Blamed(findings, {BottleneckKind::kRepeatedUploads, BottleneckKind::kRoundTrips, BottleneckKind::kWaits,
                        BottleneckKind::kPageableTransfers, BottleneckKind::kSmallTransfers});
  const Bottleneck of_transfers{BottleneckKind::kTransferBound, split.transfers - in_transfers,
                                transfers.count, transfers.bytes};
  const Bottleneck of_calls{
      BottleneckKind::kCallBound,
      split.waiting - Blamed(findings, {BottleneckKind::kWaits, BottleneckKind::kSmallTransfers,
                                        BottleneckKind::kAllocations})};
  if (split.transfers >= half && Dominates(profile, of_transfers)) findings.push_back(of_transfers);
  if (split.waiting >= half && Dominates(profile, of_calls)) findings.push_back(of_calls);
  if (split.kernels >= half && !profile.kernels.empty() &&
      Blamed(findings, {BottleneckKind::kKernelBound}) == 0)
    findings.push_back(KernelBound(profile, profile.kernels.front()));
}

}  // namespace

std::string_view IdOf(BottleneckKind kind) {
  constexpr std::array<std::string_view, 13> kIds{
      "rebuilds",        "repeated_uploads", "round_trips", "waits",      "pageable_transfers",
      "small_transfers", "allocations",      "start_up",    "host_bound", "kernel_bound",
      "transfer_bound",  "call_bound",       "unexplained"};
  return kIds.at(static_cast<std::size_t>(kind));
}

std::vector<Bottleneck> Find(const Profile& profile, const MeasurePinned& measure_pinned) {
  std::vector<Bottleneck> findings;
  if (profile.kernels.empty() && profile.calls.empty()) return findings;
  for (const Bottleneck& habit :
       {Rebuilds(profile), RepeatedUploads(profile), RoundTrips(profile), Waits(profile),
        SmallTransfers(profile), Allocations(profile), PageableTransfers(profile, measure_pinned)}) {
    const bool is_repeated = habit.count >= kLeastRepeats || habit.kind == BottleneckKind::kRebuilds ||
                             habit.kind == BottleneckKind::kPageableTransfers;
    if (is_repeated && IsRealWaste(profile, habit.seconds)) findings.push_back(habit);
  }
  AddDominantParts(profile, findings);
  AddRestsOfHalves(profile, findings);
  std::ranges::stable_sort(findings, std::greater(), &Bottleneck::seconds);
  return findings;
}

}  // namespace clgauge::profile
