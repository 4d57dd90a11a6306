#include "source/schedules/scheduling.h"

#include <algorithm>
#include <limits>
#include <variant>

#include "source/nest/built_ins.h"
#include "source/nest/definitions.h"
#include "source/nest/effects.h"
#include "source/nest/normalise.h"
#include "source/schedules/registry.h"

namespace clgauge::source::nest {

using contract::Condition;
using contract::Expression;

namespace {

constexpr std::int64_t kLargestInt = std::numeric_limits<std::int32_t>::max();

std::optional<Expression> SizeOnHost(const Expr& call, std::vector<Condition>& needs) {
  const auto dimension = static_cast<std::size_t>(ConstantOf(call[0]).value());
  if (call->text == "get_global_size") return contract::GlobalSize(dimension);
  if (call->text == "get_global_offset") return contract::GlobalOffset(dimension);
  if (call->text.ends_with("_id")) return std::nullopt;
  needs.emplace_back(contract::AtMost{1, contract::LocalSize(0)});
  if (call->text == "get_local_size") return contract::LocalSize(dimension);
  return FloorDiv(contract::GlobalSize(dimension), contract::LocalSize(dimension));
}

Expression NotWrapping(Expression value, const Type& type, std::vector<Condition>& needs) {
  const bool is_signed = type.kind == Type::Kind::kSigned;
  const std::int64_t values = std::int64_t{1} << std::min<std::int64_t>(8 * type.bytes, 62);
  if (!is_signed || type.bytes < kLong.bytes)
    needs.emplace_back(contract::AtMost{is_signed ? -values / 2 : 0, value});
  if (type.bytes < kLong.bytes)
    needs.emplace_back(contract::AtMost{value, (is_signed ? values / 2 : values) - 1});
  return value;
}

}  // namespace

Scheduling::Scheduling(Kernel lifted, const Device& device, const RewriteRequest& request)
    : kernel(std::move(lifted)),
      device_(&device),
      request_(&request),
      given_parameters_(kernel.parameters.size()) {
  if (request.launches.empty()) throw Decline("it is not launched");
}

const Launch& Scheduling::LargestLaunch() const {
  return *std::ranges::max_element(launches(), {},
                                   [](const Launch& launch) { return Volume(launch.global); });
}

std::size_t Scheduling::Dimensions() const {
  std::size_t most = 1;
  for (const Launch& launch : launches()) most = std::max(most, launch.global.size());
  return most;
}

std::optional<Expression> Scheduling::OnHost(const Expr& resolved, std::vector<Condition>& needs) const {
  static const std::map<std::string, Expression::Kind> operations{
      {"+", Expression::Kind::kSum},     {"-", Expression::Kind::kDifference},
      {"*", Expression::Kind::kProduct}, {"/", Expression::Kind::kFloorDiv},
      {"min", Expression::Kind::kMin},   {"max", Expression::Kind::kMax}};
  const Type& type = resolved.type();
  if (!type.is_integer() || !type.is_scalar()) return std::nullopt;
  const bool is_signed = type.kind == Type::Kind::kSigned;
  if (const auto constant = ConstantOf(resolved))
    return is_signed || *constant >= 0 ? std::optional<Expression>(*constant) : std::nullopt;
  if (IsCall(resolved, CallKind::kWorkItem)) return SizeOnHost(resolved, needs);
  if (resolved.Is(Op::kVariable)) {
    const std::size_t index = IndexOf(resolved);
    if (index >= given_parameters_) return std::nullopt;
    return is_signed ? contract::SignedArgument(index) : contract::UnsignedArgument(index);
  }
  if (resolved.Is(Op::kUnary, "-")) return OnHost(Binary("-", Zero(type), resolved[0]), needs);
  if (!resolved.Is(Op::kCast) && (resolved->operands.size() != 2 || !operations.contains(resolved->text)))
    return std::nullopt;
  const std::optional<Expression> left = OnHost(resolved[0], needs);
  if (!left || resolved.Is(Op::kCast))
    return left ? std::optional(NotWrapping(*left, type, needs)) : std::nullopt;
  const std::optional<Expression> right = OnHost(resolved[1], needs);
  if (!right) return std::nullopt;
  if (resolved->text == "/") needs.emplace_back(contract::AtMost{0, *left});
  const Expression value = Operation(operations.at(resolved->text), *left, *right);
  // A kernel whose signed arithmetic overflows has no defined result.
  return is_signed ? value : NotWrapping(value, type, needs);
}

void Scheduling::ForEachCall(const std::function<void(const contract::Call&)>& use) const {
  for (const Launch& launch : launches()) {
    std::vector<contract::CallArgument> arguments;
    for (const Argument& argument : launch.arguments) {
      contract::CallArgument& given = arguments.emplace_back();
      if (const auto* scalar = std::get_if<Scalar>(&argument)) given.value = scalar->bytes;
      if (const auto* memory = std::get_if<LocalMemory>(&argument)) given.memory.bytes = memory->bytes;
      if (const auto* name = std::get_if<std::string>(&argument)) {
        const auto size = request_->buffer_bytes.find(*name);
        given.memory = {.root = std::hash<std::string>()(*name),
                        .bytes = size == request_->buffer_bytes.end() ? 1 : size->second};
      }
    }
    contract::Call call{.range = {.dimensions = launch.global.size()}, .arguments = arguments};
    std::ranges::copy(launch.global, call.range.global.begin());
    std::ranges::copy(launch.local, call.range.local.begin());
    std::ranges::copy(launch.offset, call.range.offset.begin());
    use(call);
  }
}

std::optional<std::int64_t> Scheduling::GreatestOf(const Expression& value) const {
  std::optional<std::int64_t> greatest;
  ForEachCall([&](const contract::Call& call) { greatest = std::max(greatest, Evaluate(value, call)); });
  return greatest;
}

bool Scheduling::Holds(const Condition& condition) const {
  bool holds = true;
  ForEachCall([&](const contract::Call& call) { holds = holds && contract::Holds(condition, call); });
  return holds;
}

std::size_t Scheduling::IndexOf(const Expr& parameter) const {
  return static_cast<std::size_t>(std::ranges::find(kernel.parameters, parameter) -
                                  kernel.parameters.begin());
}

bool Scheduling::IsParameter(const Expr& variable) const {
  return IndexOf(variable) < kernel.parameters.size();
}

bool Scheduling::TryRequire(const std::vector<Condition>& conditions) {
  if (!std::ranges::all_of(conditions, [&](const Condition& one) { return Holds(one); })) return false;
  for (const Condition& condition : conditions) terms.Require(condition);
  return true;
}

void Scheduling::Require(const Condition& condition, const std::string& otherwise) {
  if (!TryRequire({condition})) throw Decline("{}", otherwise);
}

bool Scheduling::TryRequireUnaliased(const Expr& root, const Block& block, bool minds_reads) {
  const auto is_buffer = [&](const Expr& one) {
    const Type& type = one.type();
    return IsParameter(one) &&
           (type.space == Space::kImage || (type.is_pointer() && type.element->space != Space::kLocal));
  };
  const Definitions definitions(kernel.body);
  std::vector<Condition> conditions;
  for (const Access& access : AccessesOf(block)) {
    if (!access.writes && !minds_reads) continue;
    const Expr other = definitions.RootOf(access.place);
    if (!other) return false;
    if (other != root && is_buffer(other) && is_buffer(root)) {
      conditions.emplace_back(contract::Disjoint{std::min(IndexOf(root), IndexOf(other)),
                                                 std::max(IndexOf(root), IndexOf(other))});
    }
  }
  return TryRequire(conditions);
}

void Scheduling::RequireIntIndices(const Expr& root, std::int64_t element_bytes) {
  if (!IsParameter(root) || !root.type().is_pointer() || root.type().element->space == Space::kLocal) return;
  if (std::cmp_less_equal(device().max_buffer_bytes, kLargestInt * element_bytes)) return;
  Require(contract::AtMost{contract::BytesOf(IndexOf(root)), kLargestInt * element_bytes},
          fmt::format("{} has 2^31 elements or more", root->text));
}

std::array<std::int64_t, 3> Scheduling::RequireLocalSize() {
  const Extent& local = LargestLaunch().local;
  if (local.empty()) throw Decline("it depends on a local size that the driver chooses");
  std::array<std::int64_t, 3> sizes{1, 1, 1};
  std::ranges::copy(local, sizes.begin());
  for (std::size_t d = 0; d < Dimensions(); ++d) {
    Require(contract::Equals{contract::LocalSize(d), sizes[d]}, "its launches differ in their local size");
  }
  terms.Require(contract::AtMost{contract::Dimensions(), static_cast<std::int64_t>(Dimensions())});
  return sizes;
}

std::string Scheduling::FreshName(const std::string& wanted) const {
  std::string name = wanted;
  const auto has_name = [&](const Expr& parameter) { return parameter->text == name; };
  for (int number = 2; kernel.reserved.contains(name) || std::ranges::any_of(kernel.parameters, has_name);
       ++number) {
    name = fmt::format("{}_{}", wanted, number);
  }
  return name;
}

Expr Scheduling::AddArgument(const std::string& name, const Expression& value, const Type& type) {
  using Passed = contract::ArgumentRule::Type;
  const Passed passed = type == kInt ? Passed::kInt : type == kUint ? Passed::kUint : Passed::kLong;
  for (const contract::ArgumentRule& added : terms.rule.arguments) {
    if (added.value == value && added.type == passed) return kernel.parameters.at(added.index);
  }
  terms.rule.arguments.push_back({kernel.parameters.size(), FreshName(name), passed, value});
  return kernel.parameters.emplace_back(Variable(terms.rule.arguments.back().name, type));
}

std::string Scheduling::AddFunction(const std::string& name, const std::string& comment,
                                    const std::function<std::string(const std::string&)>& text) {
  if (functions_.contains(name)) return functions_.at(name);
  const std::string fresh = FreshName(name);
  kernel.reserved.insert(fresh);
  std::string definition = text(fresh);
  kernel.functions.push_back({comment, fresh, std::move(definition)});
  return functions_[name] = fresh;
}

std::map<std::string, Schedule>& Schedules() {
  static std::map<std::string, Schedule> schedules;
  return schedules;
}

void Registration::Add(const char* name, bool inlines_all,
                       const std::function<void(Scheduling&, const RewriteRequest&)>& apply) {
  Schedules()[name] = {inlines_all,
                       [apply](Kernel& kernel, const Device& device, const RewriteRequest& request) {
                         Scheduling scheduling(kernel, device, request);
                         apply(scheduling, request);
                         kernel = std::move(scheduling.kernel);
                         kernel.body = Simplified(std::move(kernel.body));
                         const Change& change = scheduling;
                         return Rewritten{change};
                       }};
}

}  // namespace clgauge::source::nest
