#include "source/nest/effects.h"

#include <algorithm>

#include "source/nest/built_ins.h"

namespace clgauge::source::nest {
namespace {

// Whether a place is a part of the place that is its first operand.
bool IsPartOfPlace(const Expr& place) {
  return place.Is(Op::kMember) || (place.Is(Op::kIndex) && !place[0].type().is_pointer());
}

void AddCalls(const Expr& root, std::vector<Access>& accesses) {
  Visit(root, [&](const Expr& call) {
    if (!call.Is(Op::kCall) || KindOf(call) < CallKind::kLoad) return;
    const Expr memory = MemoryOperandOf(call);
    if (memory)
      accesses.push_back({memory.type().is_pointer() ? Index(memory, 0) : memory, HasEffects(call), call});
  });
}

}  // namespace

bool IsPlace(const Expr& expression) {
  if (IsPartOfPlace(expression)) return IsPlace(expression[0]);
  return expression.Is(Op::kVariable) || expression.Is(Op::kIndex);
}

Expr OwnerOf(const Expr& place) {
  if (IsPartOfPlace(place)) return OwnerOf(place[0]);
  const Space space = place.type().space;
  return place.Is(Op::kVariable) && (space == Space::kPrivate || space == Space::kImage) ? place : Expr();
}

bool IsMemory(const Expr& expression) { return IsPlace(expression) && !OwnerOf(expression); }

std::vector<Expr> AddressPartsOf(const Expr& place) {
  if (!IsPartOfPlace(place)) return place->operands;
  std::vector<Expr> parts = AddressPartsOf(place[0]);
  if (place.Is(Op::kIndex)) parts.push_back(place[1]);
  return parts;
}

void VisitReads(const Expr& root, const std::function<void(const Expr&)>& visit) {
  const Expr& place = root.Is(Op::kAddress) ? root[0] : root;
  for (const Expr& part : IsPlace(place) ? AddressPartsOf(place) : root->operands) VisitReads(part, visit);
  if (IsPlace(root)) visit(root);
}

void VisitReads(const Stmt& statement, const std::function<void(const Expr&)>& visit) {
  for (const Expr& part : {statement.value, statement.condition, statement.next}) {
    if (part) VisitReads(part, visit);
  }
  if (statement.Is(Kind::kAssign)) VisitReads(AddressOf(statement.target), visit);
}

std::vector<Access> AccessesOf(const Expr& root) { return OwnAccessesOf(Do(root)); }

std::vector<Access> OwnAccessesOf(const Stmt& statement) {
  std::vector<Access> accesses;
  VisitReads(statement, [&](const Expr& place) {
    if (IsMemory(place)) accesses.push_back({place});
  });
  for (const Expr& part : PartsOf(statement)) AddCalls(part, accesses);
  if (statement.Is(Kind::kAssign) && IsMemory(statement.target)) accesses.push_back({statement.target, true});
  return accesses;
}

std::vector<Access> AccessesOf(const Block& block) {
  std::vector<Access> accesses;
  Visit(block, [&](const Stmt& one) { std::ranges::move(OwnAccessesOf(one), std::back_inserter(accesses)); });
  return accesses;
}

Line InnermostLine(const Block& block, const std::function<bool(const Access&)>& holds) {
  std::pair<int, Line> deepest;
  const std::function<void(const Block&, int)> search = [&](const Block& inner, int depth) {
    for (const Stmt& one : inner) {
      if (depth >= deepest.first && std::ranges::any_of(OwnAccessesOf(one), holds))
        deepest = {depth, one.line};
      search(one.body, depth + (one.Is(Kind::kLoop) ? 1 : 0));
      search(one.otherwise, depth);
    }
  };
  search(block, 0);
  return deepest.second;
}

bool ReadsMemory(const Expr& root) { return !AccessesOf(root).empty(); }

bool ChangesMemory(const Stmt& root) {
  return AnyStatement(root, [](const Stmt& one) {
    return one.Is(Kind::kBarrier) || HasEffects(one.value) || (one.Is(Kind::kAssign) && IsMemory(one.target));
  });
}

bool ChangesMemory(const Block& block) {
  return std::ranges::any_of(block, [](const Stmt& statement) { return ChangesMemory(statement); });
}

std::set<Expr> DeclaredIn(const Block& block) {
  std::set<Expr> variables;
  Visit(block, [&](const Stmt& statement) {
    if (statement.target && !statement.Is(Kind::kAssign)) variables.insert(statement.target);
  });
  return variables;
}

std::set<Expr> AssignedIn(const Block& block) {
  std::set<Expr> variables;
  Visit(block, [&](const Stmt& statement) {
    if (statement.Is(Kind::kAssign)) variables.insert(OwnerOf(statement.target));
  });
  variables.erase(Expr());
  return variables;
}

std::set<Expr> AddressedIn(const Block& block) {
  std::set<Expr> variables;
  for (const Expr& address : FindParts(block, [](const Expr& part) { return part.Is(Op::kAddress); })) {
    if (const Expr owner = OwnerOf(address[0])) variables.insert(owner);
  }
  return variables;
}

bool MentionsAny(const Expr& root, const std::set<Expr>& parts) {
  return AnyPart(root, [&](const Expr& part) { return parts.contains(part); });
}

bool IsHarmless(const Expr& root) {
  return !ReadsMemory(root) && !AnyPart(root, [](const Expr& part) {
    const bool divides = part.Is(Op::kBinary, "/") || part.Is(Op::kBinary, "%");
    if (divides) return part.type().is_integer() && ConstantOf(part[1]).value_or(0) <= 0;
    return HasEffects(part) || (part.Is(Op::kIndex) && !part[0].type().is_pointer() && !ConstantOf(part[1]));
  });
}

}  // namespace clgauge::source::nest
