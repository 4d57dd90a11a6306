#include "execute/prepared_case.h"

#include "execute/bound_steps.h"
#include "execute/limits.h"
#include "execute/memory.h"
#include "results/keys.h"
#include "support/stopwatch.h"

namespace clgauge {
namespace {

bool IsFilled(const Buffer& buffer) { return buffer.role == Role::kInput || buffer.role == Role::kInOut; }
bool IsResult(const Buffer& buffer) { return buffer.role == Role::kOutput || buffer.role == Role::kInOut; }

void AddFilled(const std::vector<Buffer>& buffers, Arrays& arrays) {
  for (const Buffer& buffer : buffers) {
    if (!IsFilled(buffer)) continue;
    const HostArray contents(buffer.bytes());
    if (buffer.fill) buffer.fill(contents);
    arrays.Add(buffer.name, contents);
  }
}

}  // namespace

Instance::Instance(const Problem& problem) : oracle_(problem.oracle) { AddFilled(problem.buffers, inputs_); }

const std::vector<Check>& Instance::checks() {
  if (!checks_) checks_ = oracle_ ? oracle_(inputs_) : std::vector<Check>();
  return *checks_;
}

struct PreparedCase::State {
  State(DeviceContext& context, const Case& described, Instance& instance)
      : method(described.method),
        buffers(described.AllBuffers()),
        instance(instance),
        inputs(instance.inputs()) {
    RequireFit(described, context.device());
    AddFilled(method.buffers, inputs);
    const cl::CommandQueue queue = method.IsOnHost() ? cl::CommandQueue() : context.session().queue();
    const bool has_program = !method.Launches().empty();
    const opencl::Source source = has_program ? context.SourceOf(method.program) : opencl::Source();

    Stopwatch stopwatch;
    const cl::Program program = has_program ? context.session().Build(source) : cl::Program();
    preparation["build"] = stopwatch.Lap();
    for (const Buffer& buffer : buffers) memories[buffer.name] = Allocate(context, buffer);
    Poison();  // which also makes a lazy driver allocate
    preparation["allocation"] = stopwatch.Lap();
    steps.emplace(method, memories, program, queue);
    preparation["build"] += stopwatch.Lap();

    if (!MovesData()) Upload(Role::kInput);
  }

  std::unique_ptr<Memory> Allocate(DeviceContext& context, const Buffer& buffer) const {
    const auto placed = method.placed_on_host.find(buffer.name);
    if (!method.IsOnHost() && placed == method.placed_on_host.end()) {
      return AllocateOnDevice(buffer, context.session(), context.device());
    }
    if (!method.IsOnHost() && placed->second == HostMemory::kPinned) {
      return AllocatePinned(buffer, context.session());
    }
    return buffer.role == Role::kInput ? Borrow(inputs.At(buffer.name)) : AllocateOnHost(buffer);
  }

  bool MovesData() const { return method.scope == Scope::kRoundTrip || method.scope == Scope::kWholeUse; }

  void Upload(Role role) {
    for (const Buffer& buffer : buffers) {
      if (buffer.role == role) memories.at(buffer.name)->Write(inputs.At(buffer.name));
    }
  }

  void Download() {
    for (const Buffer& buffer : buffers) {
      if (IsResult(buffer)) memories.at(buffer.name)->Read();
    }
  }

  void Poison() {
    for (const Buffer& buffer : buffers) {
      if (!IsFilled(buffer)) memories.at(buffer.name)->Poison();
    }
  }

  Timing RoundTrip() {
    Stopwatch stopwatch;
    Upload(Role::kInput);
    Upload(Role::kInOut);
    const double upload = stopwatch.Lap();
    Timing timing = steps->Run();
    stopwatch.Lap();
    Download();
    const double download = stopwatch.Lap();
    timing.phases = {{"upload", upload}, {"kernel", timing.wall_seconds}, {"download", download}};
    timing.wall_seconds += upload + download;
    timing.cpu_seconds += upload + download;  // a blocking copy keeps one thread busy
    return timing;
  }

  const std::vector<Check>& Checks() {
    if (!method.oracle) return instance.checks();
    if (!own_checks) own_checks = method.oracle(inputs);
    return *own_checks;
  }

  Method method;
  std::vector<Buffer> buffers;
  Instance& instance;
  Arrays inputs;
  Memories memories;
  std::optional<BoundSteps> steps;
  std::optional<std::vector<Check>> own_checks;
  Phases preparation;
};

PreparedCase::PreparedCase(DeviceContext& context, const Case& described, Instance& instance)
    : state_(std::make_unique<State>(context, described, instance)) {}

PreparedCase::~PreparedCase() = default;

Timing PreparedCase::Run() {
  if (state_->MovesData()) return state_->RoundTrip();
  state_->Upload(Role::kInOut);
  return state_->steps->Run();
}

results::Fields PreparedCase::Verify() {
  for (const auto& [name, memory] : state_->memories) memory->CheckCanaries();
  results::Fields measured;
  for (const Check& check : state_->Checks()) {
    const auto& swapped = state_->method.final_names;
    const Remarks remarks =
        check.judge(Read(swapped.contains(check.buffer) ? swapped.at(check.buffer) : check.buffer));
    for (const auto& [key, figure] : remarks.figures) measured.Set(key, figure);
    if (!remarks.label.empty()) measured.Set("label", remarks.label);
  }
  measured.Set(results::row_key::kVerified, state_->Checks().empty() ? 0.0 : 1.0);
  return measured;
}

void PreparedCase::Poison() { state_->Poison(); }

HostArray PreparedCase::Read(std::string_view buffer) {
  return state_->memories.at(std::string(buffer))->Read();
}

const Phases& PreparedCase::preparation() const { return state_->preparation; }

}  // namespace clgauge
