#include "profile/capture.h"

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>
#include <utility>

#include "description/writer.h"
#include "profile/saved_launch.h"
#include "profile/selector.h"
#include "support/errors.h"
#include "support/interrupt.h"
#include "support/terminal.h"

namespace clgauge::profile {
namespace {

namespace fs = std::filesystem;

void MakePrivateFolder(const fs::path& folder) {
  if (fs::create_directories(folder)) fs::permissions(folder, fs::perms::owner_all);
}

// Kernels of several programs may share a name. This takes the largest launch of the costliest.
const SavedLaunch* Choose(const std::vector<SavedLaunch>& launches, const KernelTotal& kernel) {
  const auto rank = [&](const SavedLaunch& launch) {
    const auto seconds = kernel.seconds_by_program.find(launch.record.program);
    return std::tuple(launch.record.obstacle == Obstacle::kNone,
                      seconds == kernel.seconds_by_program.end() ? 0 : seconds->second,
                      launch.record.sizes.work_items);
  };
  const SavedLaunch* best = nullptr;
  for (const SavedLaunch& launch : launches) {
    if (launch.record.kernel.view() == kernel.name && (best == nullptr || rank(launch) > rank(*best)))
      best = &launch;
  }
  return best;
}

// Each is opened at its first use.
class Contexts {
 public:
  DeviceContext* Of(const Device& device) {
    const std::optional<std::string> selector = SelectorOf(device);
    return selector ? &contexts_.try_emplace(*selector, *selector).first->second : nullptr;
  }

 private:
  std::map<std::string, DeviceContext> contexts_;
};

}  // namespace

CaptureFolder::CaptureFolder(fs::path folder) try
    : folder_(std::move(folder)), snapshots_(fs::absolute(folder_) / ".snapshots") {
  DeferInterrupts();
  if (fs::exists(folder_) && !(fs::is_directory(folder_) && fs::is_empty(folder_))) {
    throw UsageError("--capture {}: that exists already; name a new or an empty folder", folder_.string());
  }
  MakePrivateFolder(folder_);
  MakePrivateFolder(snapshots_);
} catch (const fs::filesystem_error& error) {
  throw UsageError("cannot create {}: {}", error.path1().string(), error.code().message());
}

CaptureFolder::~CaptureFolder() {
  std::error_code left_behind;
  fs::remove_all(snapshots_, left_behind);
}

std::vector<CapturedKernel> CaptureFolder::Describe(const Profile& profile,
                                                    const std::vector<std::string>& only) const {
  const std::vector<SavedLaunch> launches = ReadSavedLaunches(snapshots_);
  std::vector<CapturedKernel> captured;
  Contexts contexts;
  for (const KernelTotal& kernel : profile.kernels) {
    if (!only.empty() && std::ranges::find(only, kernel.name) == only.end()) continue;
    if (std::ranges::find(captured, kernel.name, &CapturedKernel::name) != captured.end()) continue;
    const SavedLaunch* launch = Choose(launches, kernel);
    CapturedKernel& outcome = captured.emplace_back(
        CapturedKernel{.name = kernel.name,
                       .obstacle = launch == nullptr ? Obstacle::kNotWritten : launch->record.obstacle});
    if (launch == nullptr || outcome.obstacle != Obstacle::kNone) continue;

    ThrowIfInterrupted();
    ShowProgress("describing " + kernel.name);
    try {
      DeviceContext* context = contexts.Of(profile.devices.at(kernel.device));
      const CapturedLaunch resolved = Resolve(*launch, context);
      DescribeCaptured(kernel.name, resolved, context).WriteTo(folder_);
      outcome.description = folder_ / (kernel.name + ".toml");
      outcome.global = resolved.launch.global;
    } catch (const std::exception& error) {
      outcome.error = error.what();
    }
    fs::remove_all(launch->folder);
  }
  return captured;
}

}  // namespace clgauge::profile
