#include "source/edits/launches.h"

#include <algorithm>
#include <cmath>
#include <variant>

#include "source/frontend/describe.h"
#include "source/frontend/syntax.h"

namespace clgauge::source {
namespace {

std::optional<double> NumberIn(const Launch& launch, const clang::ParmVarDecl& parameter) {
  const auto* scalar = std::get_if<Scalar>(&launch.arguments.at(parameter.getFunctionScopeIndex()));
  const clang::QualType type = parameter.getType();
  if (scalar == nullptr || !(type->isIntegerType() || type->isRealFloatingType())) return std::nullopt;
  using Kind = NumberType::Kind;
  const Kind whole = type->isSignedIntegerType() ? Kind::kSigned : Kind::kUnsigned;
  const NumberType number{type->isIntegerType() ? whole : Kind::kFloating, scalar->bytes.size()};
  const HostArray bytes(number.bytes);
  std::ranges::copy(scalar->bytes, bytes.bytes().begin());
  const double value = Numbers(bytes, number.bytes, {number}).Get(0);
  return std::abs(value) < kLargestExact ? std::optional(value) : std::nullopt;
}

}  // namespace

std::optional<double> ArgumentOf(const Rewriting& rewriting, const clang::VarDecl& variable) {
  const auto* parameter = llvm::dyn_cast<clang::ParmVarDecl>(&variable);
  if (std::ranges::count(rewriting.kernel.parameters(), parameter) == 0) return std::nullopt;
  if (IsModified(variable, *rewriting.kernel.getBody())) return std::nullopt;
  const std::vector<Launch>& launches = rewriting.request.launches;
  const std::optional<double> first = NumberIn(launches.at(0), *parameter);
  const auto agrees = [&](const Launch& launch) { return NumberIn(launch, *parameter) == first; };
  return std::ranges::all_of(launches, agrees) ? first : std::nullopt;
}

bool Overlap(const Rewriting& rewriting, const clang::ParmVarDecl& one, const clang::ParmVarDecl& other) {
  return std::ranges::any_of(rewriting.request.launches, [&](const Launch& launch) {
    const auto* first = std::get_if<std::string>(&launch.arguments.at(one.getFunctionScopeIndex()));
    const auto* second = std::get_if<std::string>(&launch.arguments.at(other.getFunctionScopeIndex()));
    return &one != &other && first != nullptr && second != nullptr && *first == *second;
  });
}

void RequireDisjoint(Rewriting& rewriting, const clang::ParmVarDecl& buffer) {
  const std::vector<Parameter> parameters = Describe(rewriting.unit, rewriting.kernel).parameters;
  const std::size_t own = buffer.getFunctionScopeIndex();
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    const Parameter& other = parameters[index];
    const bool is_memory = other.kind == Parameter::Kind::kImage ||
                           (other.kind == Parameter::Kind::kPointer && other.space != Space::kLocal);
    if (index != own && is_memory && (other.is_written || parameters[own].is_written))
      rewriting.result.change.terms.Require(contract::Disjoint{own, index});
  }
}

void RequireSameValue(Rewriting& rewriting, const clang::ParmVarDecl& scalar) {
  const std::size_t index = scalar.getFunctionScopeIndex();
  std::vector<contract::CallArgument> arguments(index + 1);
  arguments[index].value = std::get<Scalar>(rewriting.request.launches.at(0).arguments.at(index)).bytes;
  const contract::Expression argument = scalar.getType()->isUnsignedIntegerType()
                                            ? contract::UnsignedArgument(index)
                                            : contract::SignedArgument(index);
  const std::optional<std::int64_t> value = contract::Evaluate(argument, {.arguments = arguments});
  if (!value) throw Decline("{} is beyond 63 bits", scalar.getNameAsString());
  rewriting.result.change.terms.Require(contract::Equals{argument, *value});
}

std::vector<const clang::ParmVarDecl*> BufferParameters(const clang::FunctionDecl& kernel) {
  std::vector<const clang::ParmVarDecl*> buffers(kernel.param_begin(), kernel.param_end());
  std::erase_if(buffers, [](const clang::ParmVarDecl* parameter) {
    return !parameter->getType()->isPointerType() ||
           parameter->getType()->getPointeeType().getAddressSpace() == clang::LangAS::opencl_local;
  });
  return buffers;
}

void RequireNoCallers(const Rewriting& rewriting) {
  for (const clang::FunctionDecl* other : rewriting.unit.Kernels()) {
    if (other != &rewriting.kernel && std::ranges::count(Reachable(*other), &rewriting.kernel) > 0) {
      throw Decline("{} calls it", other->getNameAsString());
    }
  }
}

}  // namespace clgauge::source
