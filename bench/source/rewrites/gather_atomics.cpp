// Atomics on few addresses wait for each other. Each group adds to a copy of its own in local memory, and
// then adds that to the buffer once.
#include <algorithm>
#include <cstdint>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "source/frontend/registry.h"
#include "source/frontend/syntax.h"
#include "source/rewrites/effects.h"
#include "source/rewrites/launches.h"
#include "source/rewrites/loops.h"
#include "source/rewrites/wording.h"
#include "support/text.h"

namespace clgauge::source {
namespace {

// Whether a use of a pointer only says where an atomic adds, and nothing takes the old value.
bool OnlyAdds(const Unit& unit, const clang::DeclRefExpr& use) {
  static const std::set<std::string> adding{"atomic_add", "atomic_sub", "atomic_inc", "atomic_dec",
                                            "atom_add",   "atom_sub",   "atom_inc",   "atom_dec"};
  const clang::Stmt* user = UserOf(unit, use);
  if (llvm::isa<clang::ArraySubscriptExpr>(user)) {
    const auto* address = llvm::dyn_cast<clang::UnaryOperator>(UserOf(unit, *user));
    if (address == nullptr || address->getOpcode() != clang::UO_AddrOf) return false;
    user = UserOf(unit, *address);
  }
  for (const clang::BinaryOperator* sum; (sum = llvm::dyn_cast<clang::BinaryOperator>(user)) != nullptr;) {
    if (sum->getOpcode() != clang::BO_Add) return false;
    user = UserOf(unit, *sum);
  }
  return adding.contains(BuiltInOf(*user)) && IsDiscarded(unit, *llvm::cast<clang::CallExpr>(user));
}

// In elements, or 0 if it is not the same in all launches.
std::size_t LengthOf(const Rewriting& rewriting, const clang::ParmVarDecl& parameter) {
  std::set<std::size_t> lengths;
  for (const Launch& launch : rewriting.request.launches) {
    const auto* name = std::get_if<std::string>(&launch.arguments.at(parameter.getFunctionScopeIndex()));
    const auto bytes = rewriting.request.buffer_bytes.find(name == nullptr ? "" : *name);
    lengths.insert(bytes == rewriting.request.buffer_bytes.end() ? 0 : bytes->second / sizeof(std::int32_t));
  }
  return lengths.size() == 1 ? *lengths.begin() : 0;
}

void GatherAtomics(Rewriting& rewriting) {
  RequireNoCallers(rewriting);
  const Unit& unit = rewriting.unit;
  const clang::Stmt& body = *rewriting.kernel.getBody();
  const std::vector<const clang::ParmVarDecl*> buffers = BufferParameters(rewriting.kernel);
  const std::string each = unit.FreshName("bin");
  std::size_t local_bytes = LocalBytesOf(rewriting);
  Lines top;
  Lines end{"barrier(CLK_LOCAL_MEM_FENCE);"};
  std::vector<std::string> names;
  for (const clang::ParmVarDecl* buffer : buffers) {
    const clang::QualType type = buffer->getType()->getPointeeType().getUnqualifiedType();
    const auto uses = UsesOf(*buffer, body);
    const std::size_t length = LengthOf(rewriting, *buffer);
    const std::size_t bytes = length * sizeof(std::int32_t);
    if (uses.empty() || length == 0 || unit.BytesOf(type) != sizeof(std::int32_t) ||
        local_bytes + bytes > unit.device().local_memory_bytes ||
        !std::ranges::all_of(uses, [&](const auto* use) { return OnlyAdds(unit, *use); }) ||
        std::ranges::any_of(buffers,
                            [&](const auto* other) { return Overlap(rewriting, *buffer, *other); })) {
      continue;
    }
    local_bytes += bytes;
    names.push_back(buffer->getNameAsString());
    const std::string copy = unit.FreshName(names.back() + "_of_group");
    const std::string loop = fmt::format("for (int {0} = {1}; {0} < {2}; {0} += {3})", each,
                                         LocalIdText(rewriting), length, LocalSizeText(rewriting));
    top.push_back(fmt::format("local {}[{}];", Declaration(type, copy), length));
    top.push_back(fmt::format("{} {}[{}] = 0;", loop, copy, each));
    end.push_back(loop);
    end.push_back(fmt::format("{0}if ({1}[{2}] != 0) atomic_add(&{3}[{2}], {1}[{2}]);", IndentOf(rewriting),
                              copy, each, names.back()));
    for (const clang::DeclRefExpr* use : uses) rewriting.editor.Replace(*use, copy);
    rewriting.result.line = InnermostLine(unit, {uses.begin(), uses.end()});
    RequireDisjoint(rewriting, *buffer);
    // A shorter buffer is safe, since only the bins that were added to are passed on.
    rewriting.result.terms.Require(contract::AtMost{contract::BytesOf(buffer->getFunctionScopeIndex()),
                                                    static_cast<std::int64_t>(bytes)});
  }
  if (names.empty()) throw Decline("it has no small buffer that it only adds to with atomics");

  top.emplace_back("barrier(CLK_LOCAL_MEM_FENCE);");
  InsertAtTop(rewriting, top);
  // Every work-item must reach the barrier.
  const std::string label = unit.FreshName("gather");
  const auto exits = FindAll<clang::ReturnStmt>(body);
  for (const clang::ReturnStmt* exit : exits) {
    if (exit->getRetValue() != nullptr) throw Decline("it returns the value of a call");
    rewriting.editor.Replace(*exit, "goto " + label);
  }
  const std::string indent = IndentOf(rewriting);
  rewriting.editor.InsertBefore(unit.SpanOf(body.getEndLoc()),
                                (exits.empty() ? "" : label + ":\n") + indent + Indented(end, indent) + '\n');
  rewriting.result.summary = fmt::format("gather the atomics on {} in local memory first", Listed(names));
}

const Registration kGatherAtomics("gather_atomics", GatherAtomics);

}  // namespace
}  // namespace clgauge::source
