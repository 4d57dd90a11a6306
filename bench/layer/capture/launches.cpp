#include "layer/capture/launches.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <utility>

#include "layer/files.h"
#include "layer/hash.h"
#include "layer/settings.h"
#include "support/channel.h"

namespace clgauge::layer {
namespace {

constexpr std::size_t kMostAttempts = 40;
constexpr Nanoseconds kShortestWorthSaving = 25'000;

// Buffers take turns without changing the work, so only their sizes count.
std::uint64_t HashOfSetting(const Argument& argument) {
  if (argument.memory != nullptr) return Mix(argument.memory->bytes, 1);
  return argument.kind == Argument::Kind::kSampler ? 0 : HashOf(argument.value, argument.bytes);
}

bool AreAlike(Nanoseconds one, Nanoseconds other) {
  return 3 * std::max(one, other) < 4 * std::min(one, other);
}

}  // namespace

Launches::Launches(const Kernel& kernel, cl_device_id device) : folder_(Asked().capture_folder + "/XXXXXX") {
  if (mkdtemp(folder_.data()) != nullptr)
    WriteNewFile(folder_ + '/' + kKernelFile,
                 Encode(KernelRecord{kernel.name, *kernel.recipe, NamesOf(device)}));
  statistics_ =
      static_cast<LaunchStatistics*>(MapNewFile(folder_ + '/' + kStatisticsFile, sizeof(LaunchStatistics)));
  statistics_->first_launch = SinceOrigin();
}

// Returns the launch's signature.
std::uint64_t Launches::NoteSettings(const Launch& launch, const KernelObject& object) {
  std::uint64_t signature = 0;
  const auto note = [&](LaunchStatistics::Setting& setting, std::uint64_t hash) {
    if (statistics_->launches == 1) setting.first = hash;
    if (setting.first != hash) setting.has_varied = true;
    signature = Mix(hash, signature);
  };
  const auto hash_of = [](const contract::NdRange::Sizes& sizes) {
    return Mix(sizes[0], Mix(sizes[1], sizes[2]));
  };
  note(statistics_->global, hash_of(launch.range.global));
  note(statistics_->local, hash_of(launch.range.local));
  note(statistics_->offset, hash_of(launch.range.offset));
  for (std::size_t i = 0; i < std::min(object.arguments.size(), statistics_->arguments.size()); ++i)
    note(statistics_->arguments[i], HashOfSetting(object.arguments[i]));
  return signature;
}

Launches::Ticket Launches::Note(const Launch& launch, const KernelObject& object) {
  const std::lock_guard lock(mutex_);
  ++statistics_->launches;
  Ticket ticket{.signature = NoteSettings(launch, object), .is_first = saved_.empty()};
  const std::size_t work_items = WorkItemsOf(launch.range);
  ticket.is_wanted = attempts_ < kMostAttempts && saved_.size() < LaunchStatistics::kMostSaved &&
                     (std::has_single_bit(statistics_->launches) || work_items / 2 >= most_work_items_ ||
                      ticket.signature == wanted_signature_);
  if (!ticket.is_wanted) return ticket;
  ++attempts_;
  most_work_items_ = std::max(most_work_items_, work_items);
  if (ticket.signature == wanted_signature_) wanted_signature_.reset();
  return ticket;
}

void Launches::NoteDuration(const Ticket& ticket, Nanoseconds duration) {
  const std::lock_guard lock(mutex_);
  statistics_->time_by_duration[LaunchStatistics::ClassOf(duration)] += duration;
  // If one with its signature is saved, it takes more to tell growing data from a busy machine.
  const bool is_known = std::ranges::count(saved_, ticket.signature, &Saved::signature) > 0;
  const Nanoseconds longest = std::ranges::max(statistics_->saved_durations);
  if (!ticket.is_wanted && duration > std::max(kShortestWorthSaving, (is_known ? 4 : 2) * longest))
    wanted_signature_ = ticket.signature;
}

void Launches::NoteObstacle(Obstacle obstacle) {
  const std::lock_guard lock(mutex_);
  statistics_->obstacle = obstacle;
}

void Launches::TryAgain() {
  const std::lock_guard lock(mutex_);
  if (saved_.empty()) most_work_items_ = 0;
}

std::optional<std::size_t> Launches::Keep(Snapshot& snapshot, const Ticket& ticket, std::size_t work_items,
                                          Nanoseconds duration) {
  const std::lock_guard lock(mutex_);
  for (std::size_t i = 0; i < saved_.size(); ++i) {
    Nanoseconds& saved_duration = statistics_->saved_durations[i];
    // A launch that repeats an earlier one has a check that nothing can fail. It does tell that one's time
    // better, since a first launch finds all caches cold.
    if (saved_[i].signature == ticket.signature && snapshot.has_changed_nothing()) {
      if (duration > 0) saved_duration = std::min(saved_duration, duration);
      return std::nullopt;
    }
    if (saved_[i].work_items == work_items && AreAlike(saved_duration, duration)) return std::nullopt;
  }
  const std::size_t number = saved_.size();
  if (number == LaunchStatistics::kMostSaved) return std::nullopt;
  if (!snapshot.Write(folder_ + '/' + std::to_string(number))) {
    statistics_->obstacle = Obstacle::kNotWritten;
    return std::nullopt;
  }
  saved_.push_back({ticket.signature, work_items});
  statistics_->saved_durations[number] = duration;
  return number;
}

void Launches::SetSavedDuration(std::size_t number, Nanoseconds duration) {
  const std::lock_guard lock(mutex_);
  statistics_->saved_durations[number] = duration;
}

}  // namespace clgauge::layer
