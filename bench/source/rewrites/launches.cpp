#include "source/rewrites/launches.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <variant>

#include <clang/AST/Attr.h>

#include "source/frontend/syntax.h"
#include "source/rewrites/effects.h"

namespace clgauge::source {
namespace {

using llvm::dyn_cast;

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

// Bounds the whole-number expressions of a kernel over some of its work-items.
class IntervalEvaluator {
 public:
  IntervalEvaluator(const Rewriting& rewriting, const Launch& launch, const std::vector<Interval>& ids)
      : unit_(rewriting.unit), body_(*rewriting.kernel.getBody()), launch_(launch), ids_(ids) {}

  // As a truth value: within 0 and 1.
  Interval Truth(const clang::Expr& expression) const {
    const std::optional<Interval> value = Of(expression);
    if (!value) return {0, 1};
    return Decided(value->low > 0 || value->high < 0, value->low == 0 && value->high == 0);
  }

 private:
  static Interval Decided(bool always, bool never) { return {always ? 1.0 : 0.0, never ? 0.0 : 1.0}; }
  static Interval Not(Interval truth) { return {1 - truth.high, 1 - truth.low}; }

  // Nothing where a value might wrap around.
  std::optional<Interval> Of(const clang::Expr& expression) const {
    const clang::QualType type = expression.getType();
    if (!type->isIntegerType()) return std::nullopt;
    const std::optional<Interval> value = Unwrapped(*expression.IgnoreParens());
    const bool is_signed = type->isSignedIntegerType();
    const int bits =
        type->isBooleanType() ? 1 : static_cast<int>(8 * unit_.BytesOf(type)) - (is_signed ? 1 : 0);
    const double end = std::min<double>(std::exp2(bits), kLargestExact);
    return value && value->high < end && value->low >= (is_signed ? -end : 0) ? value : std::nullopt;
  }

  std::optional<Interval> Unwrapped(const clang::Expr& expression) const {
    if (const std::optional<std::int64_t> constant = unit_.ConstantOf(expression)) {
      return Interval{static_cast<double>(*constant), static_cast<double>(*constant)};
    }
    if (const auto* cast = dyn_cast<clang::CastExpr>(&expression)) return Of(*cast->getSubExpr());
    if (const auto* binary = dyn_cast<clang::BinaryOperator>(&expression)) return OfBinary(*binary);
    if (const auto* unary = dyn_cast<clang::UnaryOperator>(&expression)) {
      return unary->getOpcode() == clang::UO_LNot ? std::optional(Not(Truth(*unary->getSubExpr())))
                                                  : std::nullopt;
    }
    if (const clang::VarDecl* variable = VariableOf(expression)) return OfVariable(*variable);
    if (BuiltInOf(expression) != "get_global_id") return std::nullopt;
    const auto dimension = unit_.ConstantOf(*llvm::cast<clang::CallExpr>(expression).getArg(0));
    if (!dimension) return std::nullopt;
    return std::cmp_less(*dimension, ids_.size()) ? ids_[static_cast<std::size_t>(*dimension)] : Interval{};
  }

  std::optional<Interval> OfVariable(const clang::VarDecl& variable) const {
    if (IsModified(variable, body_)) return std::nullopt;
    if (const auto* parameter = dyn_cast<clang::ParmVarDecl>(&variable)) {
      const std::optional<double> value = NumberIn(launch_, *parameter);
      return value ? std::optional(Interval{*value, *value}) : std::nullopt;
    }
    const clang::Expr* start = variable.getInit();
    return start != nullptr && UsesOf(variable, *start).empty() ? Of(*start) : std::nullopt;
  }

  std::optional<Interval> OfBinary(const clang::BinaryOperator& binary) const {
    if (binary.isLogicalOp()) {
      const Interval a = Truth(*binary.getLHS());
      const Interval b = Truth(*binary.getRHS());
      if (binary.getOpcode() == clang::BO_LAnd) return Interval{a.low * b.low, a.high * b.high};
      return Interval{std::max(a.low, b.low), std::max(a.high, b.high)};
    }
    const std::optional<Interval> a = Of(*binary.getLHS());
    const std::optional<Interval> b = Of(*binary.getRHS());
    if (!a || !b) return std::nullopt;
    switch (binary.getOpcode()) {
      case clang::BO_Add:
        return Interval{a->low + b->low, a->high + b->high};
      case clang::BO_Sub:
        return Interval{a->low - b->high, a->high - b->low};
      case clang::BO_Mul: {
        const auto [low, high] =
            std::minmax({a->low * b->low, a->low * b->high, a->high * b->low, a->high * b->high});
        return Interval{low, high};
      }
      case clang::BO_LT:
        return Less(*a, *b);
      case clang::BO_GT:
        return Less(*b, *a);
      case clang::BO_GE:
        return Not(Less(*a, *b));
      case clang::BO_LE:
        return Not(Less(*b, *a));
      default:
        return std::nullopt;
    }
  }

  static Interval Less(Interval a, Interval b) { return Decided(a.high < b.low, a.low >= b.high); }

  const Unit& unit_;
  const clang::Stmt& body_;
  const Launch& launch_;
  const std::vector<Interval>& ids_;
};

// The answer that all launches give.
template <typename Question>
auto Unanimous(const Rewriting& rewriting, const Question& ask) {
  const std::vector<Launch>& launches = rewriting.request.launches;
  const auto first = ask(launches.at(0));
  return std::ranges::all_of(launches, [&](const Launch& one) { return ask(one) == first; }) ? first
                                                                                             : std::nullopt;
}

bool KnowsOfGroup(const std::string& built_in) {
  return std::ranges::any_of(std::array{"group", "local", "barrier", "fence"},
                             [&](const char* word) { return built_in.find(word) != std::string::npos; });
}

}  // namespace

std::optional<double> ArgumentOf(const Rewriting& rewriting, const clang::VarDecl& variable) {
  const auto* parameter = dyn_cast<clang::ParmVarDecl>(&variable);
  if (std::ranges::count(rewriting.kernel.parameters(), parameter) == 0) return std::nullopt;
  if (IsModified(variable, *rewriting.kernel.getBody())) return std::nullopt;
  return Unanimous(rewriting, [&](const Launch& launch) { return NumberIn(launch, *parameter); });
}

bool Overlap(const Rewriting& rewriting, const clang::ParmVarDecl& one, const clang::ParmVarDecl& other) {
  return std::ranges::any_of(rewriting.request.launches, [&](const Launch& launch) {
    const auto* first = std::get_if<std::string>(&launch.arguments.at(one.getFunctionScopeIndex()));
    const auto* second = std::get_if<std::string>(&launch.arguments.at(other.getFunctionScopeIndex()));
    return &one != &other && first != nullptr && second != nullptr && *first == *second;
  });
}

std::vector<const clang::ParmVarDecl*> BufferParameters(const clang::FunctionDecl& kernel) {
  std::vector<const clang::ParmVarDecl*> buffers(kernel.param_begin(), kernel.param_end());
  std::erase_if(buffers, [](const clang::ParmVarDecl* parameter) {
    return !parameter->getType()->isPointerType() || IsLocal(parameter->getType()->getPointeeType());
  });
  return buffers;
}

std::vector<Interval> IdsOf(const Launch& launch) {
  std::vector<Interval> ids;
  for (std::size_t d = 0; d < launch.global.size(); ++d) {
    const auto first = static_cast<double>(launch.offset.empty() ? 0 : launch.offset[d]);
    ids.push_back({first, first + static_cast<double>(launch.global[d]) - 1});
  }
  return ids;
}

std::optional<bool> TruthOf(const Rewriting& rewriting, const clang::Expr& condition, const Launch& launch,
                            const std::vector<Interval>& ids) {
  if (HasEffects(condition) || ReadsMemory(condition)) return std::nullopt;
  const Interval truth = IntervalEvaluator(rewriting, launch, ids).Truth(condition);
  return truth.low == truth.high ? std::optional(truth.low > 0) : std::nullopt;
}

std::optional<bool> TruthOf(const Rewriting& rewriting, const clang::Expr& condition) {
  return Unanimous(
      rewriting, [&](const Launch& launch) { return TruthOf(rewriting, condition, launch, IdsOf(launch)); });
}

const clang::Expr* ExitConditionOf(const clang::Stmt& statement) {
  const auto* branch = dyn_cast<clang::IfStmt>(&statement);
  if (branch == nullptr || branch->getElse() != nullptr) return nullptr;
  const clang::Stmt* taken = branch->getThen();
  if (const auto* block = dyn_cast<clang::CompoundStmt>(taken); block != nullptr && block->size() == 1) {
    taken = block->body_front();
  }
  return llvm::isa<clang::ReturnStmt>(taken) ? branch->getCond() : nullptr;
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
  for (const clang::FunctionDecl* reached : Reachable(kernel)) {
    for (const clang::Stmt* node : FindAll<clang::Stmt>(*reached->getBody())) {
      if (KnowsOfGroup(BuiltInOf(*node))) return BuiltInOf(*node);
      if (llvm::isa<clang::AsmStmt>(node)) return "assembly";
      const auto* value = dyn_cast<clang::Expr>(node);
      if (value == nullptr) continue;
      const clang::QualType type = value->getType();
      if (IsLocal(type) || (type->isPointerType() && IsLocal(type->getPointeeType()))) return "local memory";
    }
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
