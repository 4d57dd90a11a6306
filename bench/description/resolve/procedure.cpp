#include "description/resolve/procedure.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <filesystem>
#include <utility>

#include "description/resolve/arguments.h"
#include "description/resolve/condition.h"
#include "description/resolve/host_library.h"
#include "description/wording.h"

namespace clgauge {
namespace {

// The reason is stored with the skipped row, so it names the file without its folder.
template <typename... Args>
[[noreturn]] void RefuseLaunch(Place place, fmt::format_string<Args...> message, Args&&... args) {
  place.file = std::filesystem::path(place.file).filename();
  throw Unsupported("{}", DescriptionError(place, message, std::forward<Args>(args)...).what());
}

// The shortest pattern that gives the same bytes.
Scalar Shortened(Scalar pattern) {
  std::vector<std::byte>& bytes = pattern.bytes;
  for (std::size_t length = 1; length < bytes.size(); length *= 2) {
    const auto rest = std::span(bytes).subspan(length);
    if (bytes.size() % length == 0 && std::equal(rest.begin(), rest.end(), bytes.begin()))
      bytes.resize(length);
  }
  return pattern;
}

class Binder {
 public:
  Binder(const ResolveContext& context, const std::optional<HostEntry>& host)
      : context_(context), evaluator_(context.evaluator), host_(host) {}

  void Add(const Pass& pass) {
    if (pass.steps_back > 0) return AddTest(pass);
    std::visit([&](const auto& action) { Add(action, pass); }, pass.run.action);
  }

  Procedure Finish(BufferNames final_names) && {
    procedure_.final_names = std::move(final_names);
    if (host_) {
      procedure_.host_library = std::move(functions_).Compile(*host_, context_.description, evaluator_);
    } else {
      procedure_.program = context_.programs.Named({}).program();
    }
    return std::move(procedure_);
  }

 private:
  void Add(const LaunchEntry& entry, const Pass& pass) {
    const auto [kernel, inspector] = context_.programs.KernelOf(entry);
    Launch launch{.kernel = kernel.name,
                  .global = Sizes(entry.global),
                  .timed = pass.timed,
                  .offset = Sizes(entry.offset, 0)};
    if (!host_) launch.local = LocalSize(entry, kernel, launch.global, inspector);
    const std::vector<Value> values = ValuesFor(kernel, entry, pass, evaluator_.names());
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Parameter& parameter = kernel.parameters[i];
      launch.arguments.push_back(ArgumentFor(parameter, values[i], pass, inspector, evaluator_));
      const auto* buffer = std::get_if<std::string>(&launch.arguments.back());
      if (buffer != nullptr && !parameter.is_read_only) procedure_.written.insert(*buffer);
    }
    if (host_) return AddAsCall(launch, kernel, inspector, pass.run.place);
    if (entry.program) {
      launch.program = entry.program->text;
      procedure_.other_programs.try_emplace(launch.program, inspector.program());
    }
    std::vector<std::string>& names = procedure_.parameter_names[{launch.program, launch.kernel}];
    for (std::size_t i = names.size(); i < values.size(); ++i) names.push_back(kernel.parameters[i].name);
    procedure_.steps.emplace_back(std::move(launch));
  }

  void AddAsCall(const Launch& launch, const Signature& kernel, const Inspector& inspector,
                 const Place& place) {
    std::vector<HostArgument> arguments;
    for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
      const Argument& value = launch.arguments[i];
      const Parameter& parameter = kernel.parameters[i];
      if (const auto* buffer = std::get_if<std::string>(&value)) {
        const bool is_untyped = parameter.kind == Parameter::Kind::kImage || parameter.type == "void";
        arguments.push_back(
            {value, is_untyped ? BufferAt(place, *buffer).type : inspector.TypeAt(place, parameter.type, {}),
             parameter.is_read_only});
      } else if (std::holds_alternative<Scalar>(value)) {
        arguments.push_back({value, inspector.TypeAt(place, parameter.type, {})});
      } else if (std::holds_alternative<NullBuffer>(value)) {
        arguments.push_back({value});
      }
    }
    const std::string function = host_ && host_->function ? host_->function->text : kernel.name;
    procedure_.steps.emplace_back(functions_.Call(function, arguments, launch.global, launch.timed));
  }

  void Add(const CallEntry& call, const Pass& pass) {
    std::vector<HostArgument> arguments;
    for (const Setting& argument : call.arguments) {
      if (pass.names.contains(argument.text)) {
        const WorkloadBuffer& buffer = BufferAt(argument.place, pass.Buffer(argument));
        arguments.push_back({buffer.name, buffer.type, buffer.role == Role::kInput});
        if (buffer.role != Role::kInput) procedure_.written.insert(buffer.name);
      } else if (argument.text == kNullArgument) {
        arguments.push_back({NullBuffer()});
      } else {
        arguments.push_back(NumberArgument(argument));
      }
    }
    procedure_.steps.emplace_back(
        functions_.Call(evaluator_.Substitute(call.function), arguments, {}, pass.timed));
  }

  // C++ converts it to the type of the function's parameter.
  HostArgument NumberArgument(const Setting& expression) {
    const ExactNumber number = evaluator_.EvaluateAs(expression, NumberType());
    const char* name = "double";
    if (number == std::floor(number)) {
      if (NumberType{NumberType::Kind::kUnsigned, 8}.Holds(number)) name = "ulong";
      if (NumberType{NumberType::Kind::kSigned, 8}.Holds(number)) name = "long";
    }
    const ElementType type = BuiltInType(name).value();
    return {Pack({expression.place, {{"", {expression}}}}, type, evaluator_), type};
  }

  void Add(const FillEntry& fill, const Pass& pass) {
    const WorkloadBuffer& buffer = PlainBuffer(fill.buffer, pass);
    const Scalar pattern =
        Shortened(fill.value.IsZero() ? Int(0) : Pack(fill.value, buffer.type, evaluator_));
    constexpr std::size_t kLongestPattern = 128;
    if (!std::has_single_bit(pattern.bytes.size()) || pattern.bytes.size() > kLongestPattern) {
      throw DescriptionError(fill.value.place, "OpenCL fills only with values of 1, 2, 4... or 128 bytes");
    }
    procedure_.written.insert(buffer.name);
    procedure_.steps.emplace_back(FillBuffer{buffer.name, pattern, pass.timed});
  }

  void Add(const CopyEntry& copy, const Pass& pass) {
    const WorkloadBuffer& from = PlainBuffer(copy.from, pass);
    const WorkloadBuffer& to = PlainBuffer(copy.to, pass);
    if (from.bytes() != to.bytes() || from.name == to.name) {
      throw DescriptionError(copy.to.place, "name another buffer of the {} bytes that {} has", from.bytes(),
                             copy.from.text);
    }
    procedure_.written.insert(to.name);
    procedure_.steps.emplace_back(CopyBuffer{from.name, to.name, pass.timed});
  }

  void Add(const TransferEntry& transfer, const Pass& pass) {
    const WorkloadBuffer& buffer = BufferAt(transfer.buffer.place, pass.Buffer(transfer.buffer));
    if (transfer.uploads && std::holds_alternative<Poisoned>(buffer.contents)) {
      throw DescriptionError(transfer.buffer.place, "it has nothing to upload; give it a fill or a file");
    }
    procedure_.steps.push_back(transfer.uploads ? WorkloadStep(Upload{buffer.name, pass.timed})
                                                : Download{buffer.name, pass.timed});
  }

  void Add(std::monostate /*none*/, const Pass& /*pass*/) {}

  void AddTest(const Pass& pass) {
    const Condition condition = ParseCondition(pass.run.condition.value());
    const WorkloadBuffer& buffer = PlainBuffer(condition.buffer, pass);
    const Field field = FieldAt(condition.buffer.place, buffer.type, condition.field);
    const std::size_t index = evaluator_.Whole(condition.index, 0);
    if (index >= buffer.count * field.lanes) {
      throw DescriptionError(condition.index.place, "{} has only {} numbers", buffer.name,
                             buffer.count * field.lanes);
    }
    procedure_.steps.emplace_back(
        RepeatWhile{.steps = pass.steps_back,
                    .buffer = buffer.name,
                    .byte_offset = Numbers({}, buffer.type.bytes, field).ByteOffset(index),
                    .type = field.number,
                    .relation = condition.relation,
                    .limit = evaluator_.Evaluate(condition.limit),
                    .most_passes = pass.run.repeat ? evaluator_.Whole(*pass.run.repeat) : kMostPasses,
                    .timed = pass.timed});
  }

  const WorkloadBuffer& BufferAt(const Place& place, const std::string& name) const {
    if (const WorkloadBuffer* buffer = FindBuffer(context_.buffers, name)) return *buffer;
    throw DescriptionError(place, "no launch takes {}", name);
  }

  const WorkloadBuffer& PlainBuffer(const Setting& name, const Pass& pass) const {
    const WorkloadBuffer& buffer = BufferAt(name.place, pass.Buffer(name));
    if (buffer.image) throw DescriptionError(name.place, "this works on buffers, not on images");
    return buffer;
  }

  Extent Sizes(const Settings& settings, std::size_t least = 1) {
    Extent sizes;
    for (const Setting& size : settings) sizes.push_back(evaluator_.Whole(size, least));
    return sizes;
  }

  Extent LocalSize(const LaunchEntry& entry, const Signature& kernel, const Extent& global,
                   const Inspector& inspector) {
    Extent local = Sizes(entry.local);
    if (!kernel.required_local.empty()) {
      Extent required = kernel.required_local;
      while (required.size() > global.size() && required.back() == 1) required.pop_back();
      if (required.size() != global.size() || !(local.empty() || local == required)) {
        RefuseLaunch((local.empty() ? entry.global : entry.local).front().place,
                     "{} requires a local size of {}; launch it so", kernel.name, ExtentText(required));
      }
      local = required;
    }
    for (std::size_t d = 0; d < local.size(); ++d) {
      if (global[d] % local[d] == 0 || inspector.TakesUnevenGroups()) continue;
      RefuseLaunch(entry.global[d].place,
                   "the local size {} does not divide the global size {}; if the kernel checks its bounds, "
                   "round up with \"up({}, {})\"",
                   local[d], global[d], entry.global[d].text,
                   entry.local.empty() ? std::to_string(local[d]) : entry.local[d].text);
    }
    return local;
  }

  const ResolveContext& context_;
  Evaluator& evaluator_;
  const std::optional<HostEntry>& host_;
  HostFunctions functions_;
  Procedure procedure_;
};

// A check reads a swapped buffer by its partner's layout, so they must agree.
void RequireLikeSwaps(const std::vector<RunEntry>& runs, const std::vector<WorkloadBuffer>& buffers) {
  for (const RunEntry& run : runs) {
    RequireLikeSwaps(run.body, buffers);
    for (const auto& [one, other] : run.swaps) {
      const WorkloadBuffer* first = FindBuffer(buffers, one.text);
      const WorkloadBuffer* second = FindBuffer(buffers, other.text);
      if (first == nullptr || second == nullptr || first->type.bytes == second->type.bytes) continue;
      throw DescriptionError(one.place, "{} and {} have elements of different sizes; swap like buffers",
                             one.text, other.text);
    }
  }
}

}  // namespace

Procedure ResolveProcedure(const std::vector<RunEntry>& runs, const std::optional<HostEntry>& host,
                           const ResolveContext& context) {
  RequireLikeSwaps(runs, context.buffers);
  Binder binder(context, host);
  BufferNames final_names = Unroll(runs, context.description, context.names, context.evaluator,
                                   [&](const Pass& pass) { binder.Add(pass); });
  return std::move(binder).Finish(std::move(final_names));
}

}  // namespace clgauge
