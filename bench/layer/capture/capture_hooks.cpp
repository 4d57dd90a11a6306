// Under --capture: times every launch, and saves those that Launches chooses. The copies are commands on the
// program's own queue. The layer waits for them only where that cannot hang the program.
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "layer/capture/launches.h"
#include "layer/objects/callbacks.h"
#include "layer/profile/call.h"
#include "layer/profile/command.h"
#include "layer/profile/progress.h"

namespace clgauge::layer {
namespace {

struct Capturer {
  std::mutex mutex;
  std::map<std::pair<const Kernel*, cl_device_id>, std::unique_ptr<Launches>> launches;
  std::size_t copied_bytes = 0;
};

// A launch that is being saved. Its copies and its duration come in either order.
class Saving {
 public:
  Saving(Launches& launches, const Launches::Ticket& ticket, std::size_t work_items)
      : launches_(launches), ticket_(ticket), work_items_(work_items) {}

  void SetDuration(Nanoseconds duration) {
    const std::lock_guard lock(mutex_);
    duration_ = duration;
    if (number_) launches_.SetSavedDuration(*number_, duration);
  }

  void Keep(Snapshot& snapshot) {
    const std::lock_guard lock(mutex_);
    number_ = launches_.Keep(snapshot, ticket_, work_items_, duration_);
  }

 private:
  Launches& launches_;
  Launches::Ticket ticket_;
  std::size_t work_items_;
  std::mutex mutex_;
  Nanoseconds duration_ = 0;
  std::optional<std::size_t> number_;
};

bool IsAskedFor(const Kernel& kernel) {
  return Asked().only.empty() ||
         (',' + Asked().only + ',').find(',' + kernel.name + ',') != std::string::npos;
}

Launches& LaunchesOf(const Kernel& kernel, cl_device_id device) {
  const std::pair key(&kernel, device);
  if (const Locked<Capturer> capturer; const auto* known = Find(capturer->launches, key)) return **known;
  auto made = std::make_unique<Launches>(kernel, device);
  return *Locked<Capturer>()->launches.try_emplace(key, std::move(made)).first->second;
}

// Half of the room is kept for the first launches of kernels that are still to come.
Obstacle ReserveRoom(std::size_t bytes, bool is_first) {
  const Locked<Capturer> capturer;
  if (bytes > kMostBytesOfLaunch || capturer->copied_bytes + bytes > kMostBytesOfProcess / (is_first ? 1 : 2))
    return Obstacle::kTooLarge;
  capturer->copied_bytes += bytes;
  return Obstacle::kNone;
}

Obstacle ObstacleTo(const Recipe& recipe, const Footprint& footprint, bool is_first) {
  if (recipe.origin == Recipe::Origin::kMixed) return Obstacle::kMixedOptions;
  if (recipe.origin != Recipe::Origin::kSource) return Obstacle::kNoSource;
  return footprint.obstacle != Obstacle::kNone ? footprint.obstacle
                                               : ReserveRoom(footprint.bytes(), is_first);
}

cl_int PassTimed(const Launch& launch, DurationListener listener) {
  launch_listener = std::move(listener);
  const cl_int status = launch.PassTo(below_capture);
  launch_listener = nullptr;
  return status;
}

cl_int SaveAndPass(const Launch& launch, const std::shared_ptr<Snapshot>& snapshot, Launches& launches,
                   const Launches::Ticket& ticket) {
  const auto saving = std::make_shared<Saving>(launches, ticket, WorkItemsOf(launch.range));
  Chain chain(launch.queue, launch.waits);
  {
    const Call call(Operation::kProfiler);
    snapshot->ReadBefore(chain);
  }
  cl_event event = nullptr;
  Launch chained = launch;
  chained.waits = chain.waits();
  chained.event = &event;
  const cl_int status = PassTimed(chained, [&launches, ticket, saving](Nanoseconds duration) {
    saving->SetDuration(duration);
    launches.NoteDuration(ticket, duration);
  });
  OwnedEvent launched(status == CL_SUCCESS ? event : nullptr);
  if (launched == nullptr) {
    launches.TryAgain();
    chain.Then(MayWait(), [snapshot](bool /*has_worked*/) {});
    return status;
  }

  const Call call(Operation::kProfiler);
  chain.Follow(event);
  snapshot->ReadAfter(chain);
  const bool waits = MayWait();
  if (waits && driver.clWaitForEvents(1, &event) == CL_SUCCESS) NoteSeenEnded(event);
  chain.Then(waits, [&launches, saving, snapshot](bool has_worked) {
    has_worked ? saving->Keep(*snapshot) : launches.NoteObstacle(Obstacle::kNotRead);
  });
  if (launch.event == nullptr) return status;
  // Once its event has ended, the program may free the memory that the copies read.
  const std::span<const cl_event> last = chain.waits();
  if (waits ||
      below_capture.clEnqueueMarkerWithWaitList(launch.queue, 1, last.data(), launch.event) != CL_SUCCESS)
    *launch.event = launched.release();
  return status;
}

cl_int CaptureLaunch(const Launch& launch) {
  const std::shared_ptr<KernelObject> object = KernelObjectOf(launch.kernel);
  auto* device = Info<cl_device_id>(driver.clGetCommandQueueInfo, launch.queue, CL_QUEUE_DEVICE);
  if (object == nullptr || device == nullptr || !IsAskedFor(*object->kernel))
    return launch.PassTo(below_capture);

  Launches& launches = LaunchesOf(*object->kernel, device);
  const Launches::Ticket ticket = launches.Note(launch, *object);
  if (ticket.is_wanted) {
    Footprint footprint(*object);
    const Obstacle obstacle = ObstacleTo(*object->kernel->recipe, footprint, ticket.is_first);
    if (obstacle == Obstacle::kNone) {
      return SaveAndPass(launch,
                         std::make_shared<Snapshot>(launch, *object, std::move(footprint), ticket.signature),
                         launches, ticket);
    }
    launches.NoteObstacle(obstacle);
  }
  return PassTimed(launch,
                   [&launches, ticket](Nanoseconds duration) { launches.NoteDuration(ticket, duration); });
}

}  // namespace

void HookCapture(Dispatch& table) {
  below_capture = table;
  HookLaunches<below_capture, CaptureLaunch>(table);
}

}  // namespace clgauge::layer
