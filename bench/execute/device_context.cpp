#include "execute/device_context.h"

#include "execute/turns.h"
#include "opencl/discovery.h"
#include "opencl/session.h"
#include "support/embedded.h"
#include "support/files.h"
#include "support/stopwatch.h"

namespace clgauge {

const EmbeddedFiles& BuiltInKernels();

struct DeviceContext::State {
  opencl::FoundDevice chosen;
  std::filesystem::path kernel_dir;
  std::optional<opencl::Session> session;
  Turns turns;
  double context_seconds = 0;
};

DeviceContext::DeviceContext(const std::string& selector, std::filesystem::path kernel_dir)
    : state_(std::make_unique<State>()) {
  if (!kernel_dir.empty() && !std::filesystem::is_directory(kernel_dir)) {
    throw UsageError("--kernel-dir {}: no such folder", kernel_dir.string());
  }
  state_->kernel_dir = std::move(kernel_dir);
  const Stopwatch stopwatch;
  const opencl::Inventory inventory = opencl::FindDevices();
  state_->chosen = inventory.devices[opencl::ChooseDevice(inventory, selector)];
  state_->context_seconds = stopwatch.Seconds();
}

DeviceContext::~DeviceContext() = default;

const Device& DeviceContext::device() const { return state_->chosen.facts; }

opencl::Session& DeviceContext::session() {
  if (!state_->session) {
    const Stopwatch stopwatch;
    state_->session.emplace(cl::Device(state_->chosen.id));
    state_->context_seconds += stopwatch.Seconds();
  }
  return *state_->session;
}

Turns& DeviceContext::turns() { return state_->turns; }

double DeviceContext::context_seconds() const { return state_->context_seconds; }

opencl::Source DeviceContext::SourceOf(const Program& program) const {
  if (!program.texts.empty()) return opencl::SourceOf(program);
  const auto lookup = [&](const std::string& name) -> std::optional<std::string> {
    const std::filesystem::path edited = state_->kernel_dir / name;
    if (std::error_code absent; !state_->kernel_dir.empty() && is_regular_file(edited, absent)) {
      return ReadFile(edited, opencl::kMostSourceBytes);
    }
    if (BuiltInKernels().contains(name)) return std::string(BuiltInKernels().at(name));
    return std::nullopt;
  };
  return {.text = opencl::JoinSources(program.files, lookup) + program.epilogue, .options = program.options};
}

}  // namespace clgauge
