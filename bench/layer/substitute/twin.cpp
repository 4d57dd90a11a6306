#include "layer/substitute/twin.h"

#include <algorithm>
#include <array>

#include "layer/objects/callbacks.h"
#include "layer/substitute/check.h"

namespace clgauge::layer {
namespace {

using ParameterKind = contract::Parameter::Kind;

std::optional<contract::Memory> MemoryCoveredBy(const Argument& argument) {
  const Memory* memory = argument.memory.get();
  if (memory == nullptr) {
    const bool is_null = argument.kind != Argument::Kind::kUnknown && argument.bytes == sizeof(void*) &&
                         argument.handle() == nullptr;
    return is_null ? std::optional(contract::Memory()) : std::nullopt;
  }
  if (memory->is_foreign || memory->type == CL_MEM_OBJECT_PIPE) return std::nullopt;
  if (memory->host == nullptr) {
    const Memory* root = memory->root == nullptr ? memory : memory->root.get();
    return contract::Memory{reinterpret_cast<std::uintptr_t>(root), memory->offset, memory->bytes};
  }
  const auto begin =
      reinterpret_cast<std::uintptr_t>(memory->handle == nullptr ? argument.handle() : memory->host);
  return contract::Memory{0, begin, reinterpret_cast<std::uintptr_t>(memory->host) + memory->bytes - begin};
}

// Nothing if it is not what the parameter takes. Drivers accept arguments of the wrong size.
std::optional<contract::CallArgument> AsSeenByContract(const Argument& argument,
                                                       const contract::Parameter& parameter) {
  switch (parameter.kind) {
    case ParameterKind::kValue:
      if (argument.value.empty() ||
          (parameter.element_bytes != 0 && parameter.element_bytes != argument.bytes))
        break;
      return contract::CallArgument{.value = std::as_bytes(std::span(argument.value))};
    case ParameterKind::kLocalMemory:
      if (argument.kind != Argument::Kind::kSizeAlone) break;
      return contract::CallArgument{.memory = {.bytes = argument.bytes}};
    case ParameterKind::kSampler:
      if (argument.kind != Argument::Kind::kSampler) break;
      return contract::CallArgument();
    case ParameterKind::kBuffer:
    case ParameterKind::kImage:
      if (const auto memory = MemoryCoveredBy(argument)) return contract::CallArgument{.memory = *memory};
  }
  return std::nullopt;
}

// Some drivers keep a buffer alive for a kernel that has it as an argument, but its handle may be gone.
bool HasReleasedMemory(const KernelObject& object) {
  return std::ranges::any_of(object.arguments, [](const Argument& argument) {
    return argument.memory != nullptr && argument.memory->is_released;
  });
}

void CountRefusal(Usage& usage, Refusal refusal) {
  Increment(usage.refused[static_cast<std::size_t>(refusal)]);
}

}  // namespace

cl_program TwinPrograms::Of(const Match& match, cl_context context, cl_device_id device) {
  const std::lock_guard lock(mutex_);
  const auto [place, is_new] = programs_.try_emplace({match.entry, device});
  OwnedProgram& program = place->second;
  if (!is_new) return program.get();
  const std::size_t size = match.twin->binary.size();
  const auto* binary = reinterpret_cast<const unsigned char*>(match.twin->binary.data());
  program.reset(driver.clCreateProgramWithBinary(context, 1, &device, &size, &binary, nullptr, nullptr));
  const std::string options =
      PerProcess<Substituter>::Get().plan.entries[match.entry].contract.BuildOptions();
  if (program != nullptr &&
      driver.clBuildProgram(program.get(), 1, &device, options.c_str(), nullptr, nullptr) != CL_SUCCESS)
    program.reset();
  return program.get();
}

Replica::Replica(cl_program program, const std::string& name)
    : kernel_(driver.clCreateKernel(program, name.c_str(), nullptr)) {}

bool Replica::CopyArguments(const KernelObject& object) {
  versions_.resize(object.arguments.size());
  for (cl_uint i = 0; i < versions_.size(); ++i) {
    const Argument& argument = object.arguments[i];
    if (versions_[i] == argument.version) continue;
    const void* value = argument.kind == Argument::Kind::kSizeAlone ? nullptr : argument.value.data();
    const cl_int status = argument.kind == Argument::Kind::kSvmPointer
                              ? driver.clSetKernelArgSVMPointer(handle(), i, argument.handle())
                              : driver.clSetKernelArg(handle(), i, argument.bytes, value);
    if (status != CL_SUCCESS) return false;
    versions_[i] = argument.version;
  }
  return true;
}

bool Replica::SetArguments(const contract::LaunchRule& rule, const std::vector<std::int64_t>& values) {
  using Type = contract::ArgumentRule::Type;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Type type = rule.arguments[i].type;
    const auto index = static_cast<cl_uint>(rule.arguments[i].index);
    const auto word = static_cast<cl_uint>(values[i]);
    const cl_int status =
        type == Type::kLocalMemory
            ? driver.clSetKernelArg(handle(), index, static_cast<std::size_t>(values[i]), nullptr)
        : type == Type::kLong ? driver.clSetKernelArg(handle(), index, sizeof(cl_long), &values[i])
                              : driver.clSetKernelArg(handle(), index, sizeof word, &word);
    if (status != CL_SUCCESS) return false;
  }
  return true;
}

Twin::Twin(cl_kernel original, const KernelObject& object, cl_device_id device)
    : device_(device),
      match_(MatchOf(*object.kernel, device)),
      contract_(PerProcess<Substituter>::Get().plan.entries[match_.entry].contract),
      usage_(PerProcess<Substituter>::Get().usage[match_.entry]) {
  if (match_.refusal) return;
  std::shared_ptr<TwinPrograms>& programs = object.program->twins;
  if (const Locked<Objects> objects; programs == nullptr) programs = std::make_shared<TwinPrograms>();
  program_ =
      programs->Of(match_, Info<cl_context>(driver.clGetKernelInfo, original, CL_KERNEL_CONTEXT), device);
  for (const contract::Tier& tier : contract_.tiers) {
    if (program_ == nullptr || tiers_.emplace_back(program_, tier.kernel).handle() == nullptr)
      match_.refusal = Refusal::kNotLoaded;
  }
  if (contract_.parameters.size() != object.arguments.size()) match_.refusal = Refusal::kUnknownArgument;

  const auto query = driver.clGetKernelWorkGroupInfo;
  const auto most_local =
      InfoList<std::size_t>(driver.clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  std::copy_n(most_local.begin(), std::min(most_local.size(), most_local_.size()), most_local_.begin());
  required_local_ =
      Info<contract::NdRange::Sizes>(query, original, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
  most_group_size_ =
      std::max(contract_.proven_group, Info<std::size_t>(query, original, device, CL_KERNEL_WORK_GROUP_SIZE));
  const auto all_bytes = Info<cl_ulong>(driver.clGetDeviceInfo, device, CL_DEVICE_LOCAL_MEM_SIZE);
  most_local_bytes_ =
      all_bytes - std::min(all_bytes, Info<cl_ulong>(query, original, device, CL_KERNEL_LOCAL_MEM_SIZE));
}

Twin::Shape Twin::ShapeOf(const contract::NdRange& range) const {
  Shape shape;
  for (std::size_t i = 0; range.has_local() && i < shape.local.size(); ++i)
    shape.local[i] = i < range.dimensions ? range.local[i] : 1;
  for (std::size_t i = 0; i < arguments_.size(); ++i)
    shape.local_bytes +=
        contract_.parameters[i].kind == ParameterKind::kLocalMemory ? arguments_[i].memory.bytes : 0;
  return shape;
}

// Drivers take launches beyond the limits that they report, so the original is asked about each of those
// once.
bool Twin::IsValid(const Shape& shape) const {
  const auto& [x, y, z] = shape.local;
  const bool is_within = x <= most_local_[0] && y <= most_local_[1] && z <= most_local_[2] &&
                         x * y * z <= most_group_size_ && shape.local_bytes <= most_local_bytes_ &&
                         (required_local_[0] == 0 || required_local_ == shape.local);
  return is_within || std::ranges::find(proven_shapes_, shape) != proven_shapes_.end();
}

void Twin::NoteFailedCondition(const contract::Call& call) {
  const std::atomic_ref noted(usage_.failed_condition);
  if (contract_.tiers.empty() || noted.load(std::memory_order_relaxed) != 0) return;
  const std::vector<contract::Condition>& conditions = contract_.tiers.back().terms.conditions;
  const auto failed = std::ranges::find_if(conditions, [&](const auto& one) { return !Holds(one, call); });
  if (failed != conditions.end()) noted = static_cast<std::uint64_t>(failed - conditions.begin()) + 1;
}

void Twin::Decide(const contract::NdRange& range, const KernelObject& object) {
  decision_ = {.version = object.version, .range = range, .refusal = Refusal::kUnknownArgument};
  arguments_.clear();
  for (std::size_t i = 0; i < object.arguments.size(); ++i) {
    const auto argument = AsSeenByContract(object.arguments[i], contract_.parameters[i]);
    if (!argument) return;
    arguments_.push_back(*argument);
  }
  const contract::Call call{range, arguments_};
  if (std::optional<contract::Choice> choice = contract::Choose(contract_, call)) {
    decision_->choice = std::move(*choice);
    decision_->refusal = IsValid(ShapeOf(range)) ? std::nullopt : std::optional(Refusal::kMayBeInvalid);
  } else {
    decision_->refusal = Refusal::kConditions;
    NoteFailedCondition(call);
  }
}

bool Twin::EnqueueTuned(const Launch& launch, const KernelObject& object) {
  const auto& [tier, dispatch] = decision_->choice;
  Replica& kernel = tiers_[tier];
  decision_->is_set =
      decision_->is_set || (kernel.CopyArguments(object) &&
                            kernel.SetArguments(contract_.tiers[tier].terms.rule, dispatch.values));
  const Launch tuned{launch.queue, kernel.handle(), dispatch.range, launch.waits, launch.event};
  return decision_->is_set && tuned.PassTo(driver) == CL_SUCCESS;
}

cl_int Twin::Enqueue(const Launch& launch, const KernelObject& object) {
  const Substituter& substituter = PerProcess<Substituter>::Get();
  std::optional<Refusal> refusal = match_.refusal;
  if (!refusal &&
      (object.has_exec_info || PerProcess<Objects>::Get().has_unseen_arguments || HasReleasedMemory(object)))
    refusal = Refusal::kUnknownArgument;
  if (!refusal) {
    if (!decision_ || decision_->version != object.version || decision_->range != launch.range)
      Decide(launch.range, object);
    refusal = decision_->refusal;
  }
  if (!refusal && substituter.plan.checks)
    return CheckAndPass(launch, object, {match_.entry, program_, decision_->choice});
  if (!refusal && EnqueueTuned(launch, object)) {
    Increment(usage_.tuned);
    has_run_tuned = true;
    return CL_SUCCESS;
  }
  const cl_int status = launch.PassTo(below_substitution);
  if (status != CL_SUCCESS) return status;
  CountRefusal(usage_, refusal.value_or(Refusal::kNotEnqueued));
  if (refusal == Refusal::kMayBeInvalid) {
    proven_shapes_.push_back(ShapeOf(launch.range));
    decision_.reset();
  }
  return status;
}

Twins::Twins(cl_kernel original, const KernelObject& object) {
  const auto program = Info<cl_program>(driver.clGetKernelInfo, original, CL_KERNEL_PROGRAM);
  for (cl_device_id device : InfoList<cl_device_id>(driver.clGetProgramInfo, program, CL_PROGRAM_DEVICES))
    TwinFor(original, object, device);
}

// Null if it is still to be loaded, and this thread is in a callback.
Twin* Twins::TwinFor(cl_kernel original, const KernelObject& object, cl_device_id device) {
  const auto twin = std::ranges::find(twins_, device, &Twin::device);
  if (twin != twins_.end()) return twin->get();
  return IsInCallback() ? nullptr
                        : twins_.emplace_back(std::make_unique<Twin>(original, object, device)).get();
}

cl_int Twins::Enqueue(const Launch& launch, const KernelObject& object) {
  auto* device = Info<cl_device_id>(driver.clGetCommandQueueInfo, launch.queue, CL_QUEUE_DEVICE);
  if (device == nullptr) return launch.PassTo(below_substitution);
  // The thread that has the twin may be waiting for this one's callback to end.
  bool has_twin = true;
  while (has_twin && is_busy_.exchange(true, std::memory_order_acquire)) {
    has_twin = !IsInCallback();
    if (has_twin) is_busy_.wait(true);
  }
  Twin* twin = has_twin ? TwinFor(launch.kernel, object, device) : nullptr;
  const cl_int status = twin != nullptr ? twin->Enqueue(launch, object) : launch.PassTo(below_substitution);
  if (twin == nullptr && status == CL_SUCCESS)
    CountRefusal(PerProcess<Substituter>::Get().usage[MatchOf(*object.kernel, device).entry],
                 Refusal::kInCallback);
  if (has_twin) {
    is_busy_.store(false, std::memory_order_release);
    is_busy_.notify_one();
  }
  return status;
}

}  // namespace clgauge::layer
