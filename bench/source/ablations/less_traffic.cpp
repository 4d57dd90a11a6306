// Takes accesses to memory away, and keeps the arithmetic around them.
//
// LoadOnce sends each chosen load to one element for each work-item, which the compiler can keep in a
// register. WithoutStores and WithoutLoads leave one buffer alone. WithoutImageReads makes a pixel of its
// coordinates.
#include <algorithm>
#include <optional>
#include <set>
#include <string>

#include <fmt/ranges.h>

#include "source/ablations/parts.h"
#include "source/edits/syntax.h"
#include "source/frontend/syntax.h"

namespace clgauge::source {
namespace {

// With other values, a search would end at another time, and that would be measured in place of the loads.
void RequireSamePasses(const Unit& unit, const clang::Stmt& load) {
  RequireCountedLoops(unit, load);
  const clang::Stmt* loop = LoopAround(unit, load);
  if (loop != nullptr &&
      !(FindAll<clang::BreakStmt>(*loop).empty() && FindAll<clang::ReturnStmt>(*loop).empty()))
    throw Decline("what it loads may decide when a loop ends");
}

void SendToOneElement(Rewriting& rewriting, const LoadOnce& chosen) {
  std::set<std::string> places;
  for (const auto& [access, function, origins] : ChosenAccesses(rewriting, chosen.sites)) {
    const clang::VarDecl* buffer = origins.size() == 1 ? *origins.begin() : nullptr;
    if (buffer == nullptr || function != &rewriting.kernel || access.space != Space::kGlobal) continue;
    const std::string name = buffer->getNameAsString();
    const std::size_t bytes = FootprintOf(rewriting.unit, access);
    const std::size_t count = chosen.buffer_bytes.at(name) / bytes;
    if (count == 0) continue;
    RequireSamePasses(rewriting.unit, *access.node);
    const std::string place = fmt::format("clgauge_{}_{}", name, bytes);
    places.insert(fmt::format("__global char* {} = (__global char*){} + (size_t)min(clgauge_id(), {}u) * {};",
                              place, name, count - 1, bytes));
    Redirect(rewriting, access, "clgauge_instead", place);
  }
  if (places.empty()) throw Decline("the source does not show which buffers these loads come from");
  Define(rewriting,
         "__global char* clgauge_instead(__global char* unused, __global char* place) { return place; }");
  RunFirst(rewriting, fmt::format("{}", fmt::join(places, " ")));
}

// Each is a plain element, of a scalar or a vector type.
std::vector<Access> AccessesOfBuffer(const Rewriting& rewriting, const std::string& name) {
  std::vector<Access> accesses;
  for (const auto& [access, function, origins] : AccessesOf(rewriting.unit, rewriting.kernel)) {
    const auto is_buffer = [&](const clang::VarDecl* origin) {
      return origin != nullptr && origin->getName() == name;
    };
    if (std::ranges::none_of(origins, is_buffer)) continue;
    if (origins.size() > 1 || !llvm::isa<clang::ArraySubscriptExpr>(access.node->IgnoreParens()) ||
        !LaneType(access.type)->isArithmeticType() || HasEffects(*access.node))
      throw Decline("not every access to {} is to a plain element", name);
    accesses.push_back(access);
  }
  if (accesses.empty()) throw Decline("the source does not show the accesses to {}", name);
  return accesses;
}

// A store that never happens, but might, keeps the compiler from dropping what leads to it.
void DropStores(Rewriting& rewriting, const WithoutStores& without) {
  const Unit& unit = rewriting.unit;
  std::set<std::string> helpers;
  for (const Access& access : AccessesOfBuffer(rewriting, without.buffer)) {
    const auto* store = llvm::dyn_cast_or_null<clang::BinaryOperator>(unit.ParentOf(*access.node));
    if (store == nullptr || store->getOpcode() != clang::BO_Assign || store->getLHS() != access.node)
      throw Decline("it does more than store to {}", without.buffer);
    const std::string type = TypeName(access.type).value();
    const std::size_t lanes = LanesOf(access.type);
    std::string sum = lanes == 1 ? "value" : "value.s0";
    for (std::size_t lane = 1; lane < lanes; ++lane) sum += fmt::format(" + value.s{:x}", lane);
    helpers.insert(
        fmt::format("{0} clgauge_store_{0}(__global {0}* place, {0} value) {{ if ({1} == 101) *place = "
                    "value; return value; }}\n",
                    type, sum));
    rewriting.editor.Wrap(*store, fmt::format("clgauge_store_{}(&", type), ")");
    rewriting.editor.Replace(unit.SpanOf(store->getOperatorLoc()), ",");
    rewriting.result.change.line = unit.LineOf(*store);
  }
  Define(rewriting, fmt::format("{}", fmt::join(helpers, "")));
}

void DropLoads(Rewriting& rewriting, const WithoutLoads& without) {
  for (const Access& access : AccessesOfBuffer(rewriting, without.buffer)) {
    RequireSamePasses(rewriting.unit, *access.node);
    rewriting.editor.Replace(*access.node,
                             fmt::format("(({})(({})(get_global_id(0) & 1)))", TypeName(access.type).value(),
                                         TypeName(LaneType(access.type)).value()));
  }
}

void DropImageReads(Rewriting& rewriting, const WithoutImageReads& /*parameters*/) {
  const Unit& unit = rewriting.unit;
  for (const auto* call : FindAllReachable<clang::CallExpr>(rewriting.kernel)) {
    if (!BuiltInOf(*call).starts_with("read_image")) continue;
    const clang::Expr& at = *call->getArg(call->getNumArgs() - 1);
    if (LanesOf(at.getType()) == 1 || LanesOf(call->getType()) != 4) continue;
    RequireSamePasses(unit, *call);
    const Span whole = unit.SpanOf(*call);
    const Span coordinates = unit.SpanOf(at);
    rewriting.editor.Replace(Span{whole.file, whole.begin, coordinates.begin},
                             fmt::format("convert_{}((", TypeName(call->getType()).value()));
    rewriting.editor.Replace(Span{whole.file, coordinates.end, whole.end}, ").xyyx)");
    rewriting.result.change.line = unit.LineOf(*call);
  }
  if (!rewriting.result.change.line) throw Decline("it reads no image of two or three dimensions");
}

const Registration kLoadOnce(SendToOneElement);
const Registration kWithoutStores(DropStores);
const Registration kWithoutLoads(DropLoads);
const Registration kWithoutImageReads(DropImageReads);

}  // namespace
}  // namespace clgauge::source
