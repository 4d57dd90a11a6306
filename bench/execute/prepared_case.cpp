#include "execute/prepared_case.h"

#include <algorithm>
#include <mutex>
#include <optional>

#include "execute/bound_steps.h"
#include "execute/limits.h"
#include "execute/memory.h"
#include "execute/turns.h"
#include "support/stopwatch.h"

namespace clgauge {
namespace {

bool IsFilled(const Buffer& buffer) { return buffer.role == Role::kInput || buffer.role == Role::kInOut; }
bool IsResult(const Buffer& buffer) { return buffer.role == Role::kOutput || buffer.role == Role::kInOut; }

void AddFilled(const std::vector<Buffer>& buffers, Arrays& arrays) {
  for (const Buffer& buffer : buffers) {
    if (buffer.view && arrays.Has(buffer.view->parent)) {
      arrays.Add(buffer.name, arrays.At(buffer.view->parent).Slice(buffer.view->byte_offset, buffer.bytes()));
    } else if (IsFilled(buffer) && !buffer.view) {
      const HostArray contents(buffer.bytes());
      if (buffer.fill) buffer.fill(contents);
      arrays.Add(buffer.name, contents);
    }
  }
}

// An oracle's checks, made when first needed. Bits that have passed a check need not be read for it again.
class Checks {
 public:
  explicit Checks(Oracle oracle) : oracle_(std::move(oracle)) {}

  Verdict Judge(const Arrays& inputs, const Memories& memories,
                const std::map<std::string, std::string>& final_names) {
    if (!checks_) checks_ = oracle_ ? oracle_(inputs) : std::vector<Check>();
    Verdict verdict{.is_checked = !checks_->empty()};
    for (const Check& check : *checks_) {
      const auto swapped = final_names.find(check.buffer);
      Memory& memory = *memories.at(swapped == final_names.end() ? check.buffer : swapped->second);
      const std::pair key(&check, memory.Fingerprint());
      if (!passed_.contains(key)) passed_.emplace(key, check.judge(memory.Inspect()));
      verdict.remarks.Add(passed_.at(key));
    }
    return verdict;
  }

 private:
  Oracle oracle_;
  std::optional<std::vector<Check>> checks_;
  std::map<std::pair<const Check*, std::uint64_t>, Remarks> passed_;
};

// A buffer in its place.
struct Placed {
  std::shared_ptr<Memory> memory;
  std::optional<std::uint64_t> input_fingerprint;  // once an input has been written there
};

}  // namespace

struct Instance::State {
  Arrays inputs;
  Checks checks;
  std::map<std::pair<std::string, Role>, std::shared_ptr<Placed>> on_device;
};

Instance::Instance(const Problem& problem)
    : state_(std::make_unique<State>(State{.checks = Checks(problem.oracle)})) {
  AddFilled(problem.buffers, state_->inputs);
}

Instance::~Instance() = default;

const Arrays& Instance::inputs() const { return state_->inputs; }

struct PreparedCase::State {
  State(DeviceContext& context, const Case& described, Instance::State& instance)
      : turns(context.turns()),
        scope(described.method.scope),
        final_names(described.method.final_names),
        buffers(described.AllBuffers()),
        instance(instance),
        bindings{.inputs = instance.inputs} {
    const Method& method = described.method;
    RequireFit(described, context.device());
    AddFilled(method.buffers, bindings.inputs);
    if (method.oracle) own_checks.emplace(method.oracle);
    if (!method.IsOnHost()) bindings.queue = context.session().queue();
    // On a CPU device, the last variant's buffers would take the room of this one's.
    if (method.IsOnHost() && context.device().shares_host_memory) instance.on_device.clear();

    Stopwatch stopwatch;
    if (method.UsesProgram())
      bindings.programs[""] = context.session().Build(context.SourceOf(method.program));
    for (const auto& [name, program] : method.other_programs) {
      bindings.programs[name] = context.session().Build(context.SourceOf(program));
    }
    preparation[Phase::kBuild] = stopwatch.Lap();
    Place(context, described);
    Poison(kPoisons[0]);  // which also makes a lazy driver allocate
    preparation[Phase::kAllocation] = stopwatch.Lap();
    steps.emplace(method, bindings);
    preparation[Phase::kBuild] += stopwatch.Lap();

    // A whole use is timed once, and its upload must be the first.
    if (scope != Scope::kWholeUse) LoadInputs();
  }

  void Place(DeviceContext& context, const Case& described) {
    const Method& method = described.method;
    bindings.uses.resize(method.batch);
    for (std::size_t i = 0; i < buffers.size(); ++i) {
      const Buffer& buffer = buffers[i];
      if (buffer.view) {
        for (Memories& use : bindings.uses) use[buffer.name] = PartOf(use.at(buffer.view->parent), buffer);
        continue;
      }
      const bool is_on_device = !method.IsOnHost() && !method.placed_on_host.contains(buffer.name);
      const bool is_shared = is_on_device && i < described.problem.buffers.size();
      std::shared_ptr<Placed>& place =
          is_shared ? instance.on_device[{buffer.name, buffer.role}] : placed[buffer.name];
      if (!place) place = std::make_shared<Placed>(Placed{Allocate(context, method, buffer)});
      placed[buffer.name] = place;
      for (Memories& use : bindings.uses) {
        const bool needs_copy = buffer.role == Role::kInOut && &use != &memories();
        use[buffer.name] = needs_copy ? Allocate(context, method, buffer) : place->memory;
      }
    }
  }

  std::shared_ptr<Memory> Allocate(DeviceContext& context, const Method& method, const Buffer& buffer) const {
    const auto on_host = method.placed_on_host.find(buffer.name);
    if (!method.IsOnHost() && on_host == method.placed_on_host.end()) {
      return AllocateOnDevice(buffer, context.session(), context.device());
    }
    if (!method.IsOnHost() && on_host->second == HostMemory::kPinned)
      return AllocatePinned(buffer, context.session());
    return buffer.role == Role::kInput ? Borrow(bindings.inputs.At(buffer.name)) : AllocateOnHost(buffer);
  }

  // Those of the last use, which is the one that is verified.
  const Memories& memories() const { return bindings.uses.back(); }

  void LoadInputs() {
    for (const Buffer& buffer : buffers) {
      if (buffer.role != Role::kInput || buffer.view) continue;
      Placed& input = *placed.at(buffer.name);
      if (input.input_fingerprint) continue;
      input.memory->Load(bindings.inputs.At(buffer.name));
      input.input_fingerprint = input.memory->Fingerprint();
    }
  }

  // Throws StrayWrite, since later cases would share what has been changed.
  void RequireInputsUnchanged() {
    for (const Buffer& buffer : buffers) {
      if (buffer.role != Role::kInput || buffer.view) continue;
      const Placed& input = *placed.at(buffer.name);
      if (!input.input_fingerprint || input.memory->Fingerprint() == input.input_fingerprint) continue;
      const std::span<std::byte> before = bindings.inputs.At(buffer.name).bytes();
      const auto byte = static_cast<std::size_t>(
          std::ranges::mismatch(before, input.memory->Read().bytes()).in1 - before.begin());
      // Host code has changed the only copy, so the place is unknown.
      const std::string element =
          byte < before.size() ? fmt::format("[{}]", byte / buffer.element_bytes) : "";
      throw StrayWrite("{}{} has been overwritten, but it is only an input", buffer.name, element);
    }
  }

  void Restore() {
    for (const Buffer& buffer : buffers) {
      if (buffer.role != Role::kInOut || buffer.view) continue;
      for (const Memories& use : bindings.uses) use.at(buffer.name)->Restore(bindings.inputs.At(buffer.name));
    }
  }

  void Poison(std::uint32_t pattern) {
    for (const Buffer& buffer : buffers) {
      if (!IsFilled(buffer)) memories().at(buffer.name)->Poison(pattern);
    }
  }

  Timing RoundTrip() {
    Stopwatch stopwatch;
    for (const Buffer& buffer : buffers) {
      if (IsFilled(buffer) && !buffer.view)
        memories().at(buffer.name)->Write(bindings.inputs.At(buffer.name));
    }
    const double upload = stopwatch.Lap();
    Timing timing = steps->Run();
    stopwatch.Lap();
    for (const Buffer& buffer : buffers) {
      if (IsResult(buffer) && !buffer.view) memories().at(buffer.name)->Read();
    }
    const double download = stopwatch.Lap();
    timing.phases = {
        {Phase::kUpload, upload}, {Phase::kKernel, timing.wall_seconds}, {Phase::kDownload, download}};
    timing.wall_seconds += upload + download;
    timing.cpu_seconds += upload + download;  // a blocking copy keeps one thread busy
    return timing;
  }

  Turns& turns;
  Scope scope;
  std::map<std::string, std::string> final_names;
  std::vector<Buffer> buffers;
  Instance::State& instance;
  std::map<std::string, std::shared_ptr<Placed>> placed;
  Bindings bindings;
  std::optional<BoundSteps> steps;
  std::optional<Checks> own_checks;
  PhaseSeconds preparation;
};

PreparedCase::PreparedCase(DeviceContext& context, const Case& described, Instance& instance)
    : state_(std::make_unique<State>(context, described, *instance.state_)) {}

PreparedCase::~PreparedCase() = default;

Timing PreparedCase::Run(const std::function<void()>& before_timer) {
  const bool moves_data = state_->scope == Scope::kRoundTrip || state_->scope == Scope::kWholeUse;
  if (!moves_data) state_->Restore();
  const std::scoped_lock turn(state_->turns);
  if (before_timer) before_timer();
  return moves_data ? state_->RoundTrip() : state_->steps->Run();
}

std::vector<StepTiming> PreparedCase::RunOneByOne() {
  state_->LoadInputs();
  state_->Restore();
  const std::scoped_lock turn(state_->turns);
  return state_->steps->RunOneByOne();
}

Verdict PreparedCase::Verify() {
  for (const auto& [name, memory] : state_->memories()) memory->CheckCanaries();
  state_->RequireInputsUnchanged();
  Checks& checks = state_->own_checks ? *state_->own_checks : state_->instance.checks;
  return checks.Judge(state_->own_checks ? state_->bindings.inputs : state_->instance.inputs,
                      state_->memories(), state_->final_names);
}

void PreparedCase::Poison(std::uint32_t pattern) { state_->Poison(pattern); }

HostArray PreparedCase::Read(std::string_view buffer) {
  return state_->memories().at(std::string(buffer))->Read();
}

const PhaseSeconds& PreparedCase::preparation() const { return state_->preparation; }

}  // namespace clgauge
