#include "source/nest/form.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace clgauge::source::nest {
namespace {

Replacer ReplacerOf(const Substitution& values) {
  return [&values](const Expr& part) {
    const auto found = values.find(part);
    return found == values.end() ? Expr() : found->second;
  };
}

}  // namespace

Stmt Let(const Expr& variable, const Expr& value) {
  return {Kind::kLet, variable, value ? Cast(variable.type(), value) : value};
}

Stmt Assign(const Expr& place, const Expr& value) {
  return {Kind::kAssign, place, Cast(place.type(), value)};
}
Stmt Do(const Expr& call) { return {.kind = Kind::kCall, .value = call}; }
Stmt Barrier() { return {.kind = Kind::kBarrier, .value = Literal("CLK_LOCAL_MEM_FENCE", kUint)}; }
Stmt Break() { return {Kind::kBreak}; }

Stmt If(const Expr& condition, Block body, Block otherwise) {
  if (body.empty() && !otherwise.empty()) return If(Not(Cast(kBool, condition)), std::move(otherwise));
  return {.kind = Kind::kIf,
          .condition = Cast(kBool, condition),
          .body = std::move(body),
          .otherwise = std::move(otherwise)};
}

Stmt While(const Expr& condition, Block body) {
  return {.kind = Kind::kLoop, .condition = Cast(kBool, condition), .body = std::move(body)};
}

Stmt For(const Expr& counter, const Expr& first, const Expr& limit, const Expr& step, Block body) {
  const Type& type = counter.type();
  return {Kind::kLoop,    counter, Cast(type, first), Less(counter, limit), Cast(type, counter + step),
          std::move(body)};
}

Stmt Repeat(const Expr& counter, const Expr& count, Block body, int unroll) {
  Stmt loop = For(counter, 0, count, 1, std::move(body));
  loop.unroll = unroll;
  return loop;
}

Stmt Commented(std::string comment, Stmt statement) {
  statement.comment = std::move(comment) + (statement.comment.empty() ? "" : '\n' + statement.comment);
  return statement;
}

void Append(Block& block, Block more) { std::ranges::move(more, std::back_inserter(block)); }

Expr Declare(Block& block, std::string name, const Expr& value) {
  return block.emplace_back(Let(Variable(std::move(name), value.type().Plain()), value)).target;
}

void Initialise(const Expr& place, const Expr& value, Block& out) {
  if (!place.type().is_array()) return out.push_back(Assign(place, value));
  const Type& element = *place.type().element;
  const auto is_zero = [](const Expr& part) { return ConstantOf(part.Is(Op::kCast) ? part[0] : part) == 0; };
  if (element.is_number() && std::ranges::all_of(value->operands, is_zero)) {
    const Expr at = Variable("element", kInt);
    return out.push_back(Repeat(at, place.type().count, {Assign(Index(place, at), 0)}));
  }
  for (std::size_t at = 0; std::cmp_less(at, place.type().count); ++at) {
    const Expr none = element.is_number() || element.is_pointer() ? Zero(element) : List(element, {});
    Initialise(Index(place, at), at < value->operands.size() ? value[at] : none, out);
  }
}

void Visit(const Expr& root, const std::function<void(const Expr&)>& visit) {
  visit(root);
  for (const Expr& operand : root->operands) Visit(operand, visit);
}

void Visit(const Block& block, const std::function<void(const Stmt&)>& visit) {
  for (const Stmt& statement : block) {
    visit(statement);
    Visit(statement.body, visit);
    Visit(statement.otherwise, visit);
  }
}

std::vector<Expr> PartsOf(const Stmt& statement) {
  std::vector<Expr> parts{statement.value, statement.target, statement.condition, statement.next};
  std::erase(parts, Expr());
  return parts;
}

bool AnyPart(const Expr& root, const ExprTest& holds) {
  return root && (holds(root) || std::ranges::any_of(root->operands,
                                                     [&](const Expr& part) { return AnyPart(part, holds); }));
}

bool AnyPart(const Stmt& root, const ExprTest& holds) {
  return AnyStatement(root, [&](const Stmt& one) {
    return AnyPart(one.target, holds) || AnyPart(one.value, holds) || AnyPart(one.condition, holds) ||
           AnyPart(one.next, holds);
  });
}

bool AnyPart(const Block& block, const ExprTest& holds) {
  return std::ranges::any_of(block, [&](const Stmt& statement) { return AnyPart(statement, holds); });
}

std::set<Expr> FindParts(const Block& block, const ExprTest& holds) {
  std::set<Expr> found;
  for (const Stmt& statement : block) {
    AnyPart(statement, [&](const Expr& part) {
      if (holds(part)) found.insert(part);
      return false;
    });
  }
  return found;
}

bool AnyStatement(const Stmt& root, const StmtTest& holds) {
  return holds(root) || AnyStatement(root.body, holds) || AnyStatement(root.otherwise, holds);
}

bool AnyStatement(const Block& block, const StmtTest& holds) {
  return std::ranges::any_of(block, [&](const Stmt& statement) { return AnyStatement(statement, holds); });
}

bool Contains(const Stmt& root, Kind kind) {
  return root.Is(kind) || Contains(root.body, kind) || Contains(root.otherwise, kind);
}

bool Contains(const Block& block, Kind kind) {
  return std::ranges::any_of(block, [&](const Stmt& statement) { return Contains(statement, kind); });
}

bool Mentions(const Expr& root, const Expr& part) {
  return AnyPart(root, [&](const Expr& one) { return one->op == part->op && one == part; });
}

bool Mentions(const Stmt& root, const Expr& part) {
  return AnyPart(root, [&](const Expr& one) { return one->op == part->op && one == part; });
}

bool Mentions(const Block& block, const Expr& part) {
  return std::ranges::any_of(block, [&](const Stmt& statement) { return Mentions(statement, part); });
}

bool BreaksOut(const Block& block) {
  return std::ranges::any_of(block, [](const Stmt& one) {
    return one.Is(Kind::kBreak) || (one.Is(Kind::kIf) && (BreaksOut(one.body) || BreaksOut(one.otherwise)));
  });
}

Expr Replace(const Expr& root, const Replacer& replace) {
  if (!root) return root;
  if (Expr replaced = replace(root)) return replaced;
  std::vector<Expr> operands = root->operands;
  bool changes = false;
  for (Expr& operand : operands) {
    Expr replaced = Replace(operand, replace);
    changes = changes || &*replaced != &*operand;
    operand = std::move(replaced);
  }
  return changes ? WithOperands(root, std::move(operands)) : root;
}

Block Replace(Block block, const Replacer& replace) {
  for (Stmt& statement : block) {
    for (Expr* part : {&statement.value, &statement.target, &statement.condition, &statement.next}) {
      *part = Replace(*part, replace);
    }
    statement.body = Replace(std::move(statement.body), replace);
    statement.otherwise = Replace(std::move(statement.otherwise), replace);
  }
  return block;
}

Expr Substitute(const Expr& root, const Substitution& values) { return Replace(root, ReplacerOf(values)); }

Block Substitute(Block block, const Substitution& values) {
  return Replace(std::move(block), ReplacerOf(values));
}

Block Rewrite(Block block, const std::function<Block(Stmt)>& rewrite) {
  Block rewritten;
  for (Stmt& statement : block) {
    statement.body = Rewrite(std::move(statement.body), rewrite);
    statement.otherwise = Rewrite(std::move(statement.otherwise), rewrite);
    Append(rewritten, rewrite(std::move(statement)));
  }
  return rewritten;
}

Block Clone(Block block) {
  Substitution fresh;
  Visit(block, [&](const Stmt& statement) {
    if (statement.target && !statement.Is(Kind::kAssign)) {
      fresh[statement.target] = Variable(statement.target->text, statement.target.type());
    }
  });
  return Substitute(std::move(block), fresh);
}

}  // namespace clgauge::source::nest
