#include "source/rewrites/launches.h"

#include <algorithm>
#include <array>
#include <utility>
#include <variant>

#include <clang/AST/Attr.h>

#include "source/frontend/describe.h"
#include "source/frontend/syntax.h"
#include "source/rewrites/effects.h"

namespace clgauge::source {
namespace {

using llvm::dyn_cast;

bool KnowsOfGroup(const std::string& built_in) {
  return std::ranges::any_of(std::array{"group", "local", "barrier", "fence"},
                             [&](const char* word) { return built_in.find(word) != std::string::npos; });
}

}  // namespace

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
      rewriting.result.terms.Require(contract::Disjoint{own, index});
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
  rewriting.result.terms.Require(contract::Equals{argument, *value});
}

void RequireSameLocalSize(Rewriting& rewriting) {
  const Launch& launch = rewriting.request.launches.at(0);
  rewriting.result.terms.Require(
      contract::Equals{contract::Dimensions(), static_cast<std::int64_t>(launch.global.size())});
  for (std::size_t d = 0; d < launch.global.size(); ++d) {
    const std::size_t size = launch.local.empty() ? 0 : launch.local[d];
    rewriting.result.terms.Require(contract::Equals{contract::LocalSize(d), static_cast<std::int64_t>(size)});
  }
}

void ConfineToLaunch(Rewriting& rewriting) {
  contract::Terms& terms = rewriting.result.terms;
  const Launch& seen = rewriting.request.launches.at(0);
  RequireSameLocalSize(rewriting);
  for (std::size_t d = 0; d < seen.global.size(); ++d) {
    terms.Require(contract::Equals{contract::GlobalSize(d), static_cast<std::int64_t>(seen.global[d])});
    terms.Require(contract::Equals{contract::GlobalOffset(d),
                                   static_cast<std::int64_t>(seen.offset.empty() ? 0 : seen.offset[d])});
  }
  for (const clang::ParmVarDecl* parameter : rewriting.kernel.parameters()) {
    if (parameter->getType()->isArithmeticType()) RequireSameValue(rewriting, *parameter);
  }
  for (const clang::ParmVarDecl* buffer : BufferParameters(rewriting.kernel))
    RequireDisjoint(rewriting, *buffer);
  const Launch& sized = rewriting.launches.at(0);
  terms.rule.global.assign(sized.global.begin(), sized.global.end());
  terms.rule.local.assign(sized.local.begin(), sized.local.end());
  terms.rule.offset.assign(sized.offset.begin(), sized.offset.end());
  if (rewriting.request.name == "share_sums") terms.Permit(contract::Permission::kRounding);
}

std::vector<const clang::ParmVarDecl*> BufferParameters(const clang::FunctionDecl& kernel) {
  std::vector<const clang::ParmVarDecl*> buffers(kernel.param_begin(), kernel.param_end());
  std::erase_if(buffers, [](const clang::ParmVarDecl* parameter) {
    return !parameter->getType()->isPointerType() || IsLocal(parameter->getType()->getPointeeType());
  });
  return buffers;
}

const clang::Expr* ExitConditionOf(const clang::Stmt& statement) {
  const auto* branch = dyn_cast<clang::IfStmt>(&statement);
  if (branch == nullptr || branch->getElse() != nullptr) return nullptr;
  const clang::Stmt* taken = branch->getThen();
  if (const auto* block = dyn_cast<clang::CompoundStmt>(taken); block != nullptr && block->size() == 1) {
    taken = block->body_front();
  }
  const auto* exit = dyn_cast<clang::ReturnStmt>(taken);
  return exit != nullptr && exit->getRetValue() == nullptr ? branch->getCond() : nullptr;
}

std::vector<const clang::CallExpr*> QueriesOf(const Rewriting& rewriting, const std::string& function,
                                              std::size_t dimension) {
  std::vector<const clang::CallExpr*> queries;
  for (const clang::FunctionDecl* reached : Reachable(rewriting.kernel)) {
    for (const clang::CallExpr* call : FindAll<clang::CallExpr>(*reached->getBody())) {
      const std::string name = BuiltInOf(*call);
      if (name.ends_with("linear_id") || name == "get_work_dim") throw Decline("it calls {}", name);
      if (name != function) continue;
      const std::optional<std::int64_t> asked = rewriting.unit.ConstantOf(*call->getArg(0));
      if (!asked) throw Decline("it calls {} for a dimension that is no constant", name);
      if (std::cmp_not_equal(*asked, dimension)) continue;
      if (reached != &rewriting.kernel)
        throw Decline("its helper {} calls {}", reached->getNameAsString(), name);
      queries.push_back(call);
    }
  }
  return queries;
}

std::optional<std::string> GroupDependenceOf(const clang::FunctionDecl& kernel) {
  if (kernel.hasAttr<clang::ReqdWorkGroupSizeAttr>()) return "reqd_work_group_size";
  for (const clang::Stmt* node : FindAllReachable<clang::Stmt>(kernel)) {
    if (KnowsOfGroup(BuiltInOf(*node))) return BuiltInOf(*node);
    if (llvm::isa<clang::AsmStmt>(node)) return "assembly";
    const auto* value = dyn_cast<clang::Expr>(node);
    if (value == nullptr) continue;
    const clang::QualType type = value->getType();
    if (IsLocal(type) || (type->isPointerType() && IsLocal(type->getPointeeType()))) return "local memory";
  }
  return std::nullopt;
}

std::size_t LocalBytesOf(const Rewriting& rewriting) {
  std::size_t most = 0;
  for (const Launch& launch : rewriting.request.launches) {
    std::size_t bytes = 0;
    for (const Argument& argument : launch.arguments) {
      if (const auto* memory = std::get_if<LocalMemory>(&argument)) bytes += memory->bytes;
    }
    most = std::max(most, bytes);
  }
  for (const clang::VarDecl* variable : DeclaredIn(*rewriting.kernel.getBody())) {
    if (IsLocal(variable->getType())) most += rewriting.unit.BytesOf(variable->getType());
  }
  return most;
}

void RequireNoGroupDependence(const clang::FunctionDecl& kernel) {
  if (const std::optional<std::string> sign = GroupDependenceOf(kernel)) {
    throw Decline("it uses {}, so it may depend on the size of its groups", *sign);
  }
}

void RequireNoCallers(const Rewriting& rewriting) {
  for (const clang::FunctionDecl* other : rewriting.unit.Kernels()) {
    if (other != &rewriting.kernel && std::ranges::count(Reachable(*other), &rewriting.kernel) > 0) {
      throw Decline("{} calls it", other->getNameAsString());
    }
  }
}

void RequireIndependentWorkItems(const Rewriting& rewriting) {
  RequireNoCallers(rewriting);
  RequireNoGroupDependence(rewriting.kernel);
  for (const Launch& launch : rewriting.request.launches) {
    if (std::ranges::any_of(launch.offset, [](std::size_t offset) { return offset > 0; })) {
      throw Decline("it is launched with an offset");
    }
  }
}

}  // namespace clgauge::source
