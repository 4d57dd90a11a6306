#include "source/schedules/scalarise.h"

#include <algorithm>
#include <utility>

#include "source/nest/built_ins.h"
#include "source/nest/definitions.h"
#include "source/nest/effects.h"
#include "source/nest/print.h"

namespace clgauge::source::nest {
namespace {

constexpr std::size_t kMostParts = 32;

Block WithIndicesForPointers(Block body) {
  const Definitions definitions(body);
  Substitution pointers;
  Substitution indices;
  for (const Expr& variable : DeclaredIn(body)) {
    const Expr root = variable.type().is_pointer() ? definitions.RootOf(Index(variable, 0)) : Expr();
    if (!root || root == variable) continue;
    const Flat start =
        Flatten(Index(Cast(variable.type(), root.type().is_pointer() ? root : AddressOf(root)), 0));
    indices[variable] = Variable(variable->text, kInt);
    pointers[variable] = Binary("+", start.pointer, indices[variable]);
  }
  const auto index_of = [&](const Expr& pointer) {
    return Flatten(Index(Substitute(pointer, pointers), 0)).index.ToExpr();
  };
  body = Rewrite(std::move(body), [&](Stmt one) -> Block {
    if (!one.target || !indices.contains(one.target)) return {std::move(one)};
    one.target = indices.at(one.target);
    if (one.value) one.value = index_of(one.value);
    return {std::move(one)};
  });
  return Substitute(std::move(body), pointers);
}

std::vector<std::int64_t> LanesNamed(const std::string& swizzle, std::int64_t count) {
  const std::int64_t half = (count + 1) / 2;
  const bool is_run = swizzle == "lo" || swizzle == "hi";
  std::vector<std::int64_t> lanes;
  if (is_run || swizzle == "even" || swizzle == "odd") {
    const std::int64_t first = swizzle == "hi" ? half : static_cast<std::int64_t>(swizzle == "odd");
    for (std::int64_t at = 0; at < half; ++at)
      lanes.push_back(std::min(first + at * (is_run ? 1 : 2), count - 1));
  } else if (swizzle[0] == 's' || swizzle[0] == 'S') {
    for (const char digit : swizzle.substr(1)) lanes.push_back(std::stol(std::string(1, digit), nullptr, 16));
  } else {
    for (const char name : swizzle)
      lanes.push_back(static_cast<std::int64_t>(std::string_view("xyzwrgba").find(name) % 4));
  }
  return lanes;
}

bool HasParts(const Type& type) { return type.is_vector() || type.fields; }

// Splits the structs and vectors that differ between lanes.
class Splitter {
 public:
  Splitter(Scheduling& scheduling, const Block& body, const std::map<Expr, Axes>& seeds)
      : scheduling_(scheduling), dependence_(body, seeds) {}

  Block Split(Stmt one) {
    const bool varies = one.target && dependence_.Of(one) != 0;
    if (!varies || !HasParts(one.target.type())) {
      return one.condition ? Control(std::move(one)) : Replace(Block{std::move(one)}, Scalars());
    }
    Block out;
    std::vector<Expr> values = one.value ? Leaves(one.value) : std::vector<Expr>();
    if (one.Is(Kind::kLet)) {
      std::vector<Expr> variables;
      for (const Expr& part : Parts(one.target)) {
        std::string name = Print(part);
        std::ranges::replace_if(
            name, [](char c) { return c == '.' || c == '[' || c == ']'; }, '_');
        variables.push_back(parts_[part] = Variable(name, part.type().Plain()));
        out.push_back(Let(variables.back(), values.empty() ? Expr() : values.at(out.size())));
      }
      return out;
    }
    const std::vector<Expr> places = Leaves(one.target);
    for (Expr& value : values) value = Declare(out, "part", value);
    for (std::size_t at = 0; at < places.size(); ++at) out.push_back(Assign(places[at], values.at(at)));
    return out;
  }

 private:
  Block Control(Stmt one) {
    for (Expr* part : {&one.value, &one.condition, &one.next}) *part = Replace(*part, Scalars());
    return {std::move(one)};
  }

  Replacer Scalars() {
    return [this](const Expr& part) -> Expr {
      if (parts_.contains(part)) return parts_.at(part);
      if (part->operands.empty() || !part[0].type().is_vector() || dependence_.Of(part) == 0) return {};
      if (part.Is(Op::kMember) && part.type().is_scalar() && (!IsPlace(part) || IsSwizzle(part[0]))) {
        return Leaves(part[0]).at(static_cast<std::size_t>(part->number / part.type().bytes));
      }
      if (!part.Is(Op::kCall) || !part.type().is_scalar()) return {};
      if (part->text == "dot") return Dot(part);
      std::vector<Expr> operands = part->operands;
      for (Expr& one : operands)
        one = one.type().is_vector() ? List(one.type(), Leaves(one)) : Replace(one, Scalars());
      return WithOperands(part, std::move(operands));
    };
  }

  static bool IsSwizzle(const Expr& part) { return part.Is(Op::kMember) && part->number < 0; }

  Expr Dot(const Expr& call) {
    const std::vector<Expr> left = Leaves(call[0]);
    const std::vector<Expr> right = Leaves(call[1]);
    Expr sum = left[0] * right[0];
    for (std::size_t at = 1; at < left.size(); ++at) sum = sum + left[at] * right[at];
    scheduling_.terms.Permit(contract::Permission::kRounding);
    return sum;
  }

  // The numbers in a whole, as it names them.
  static std::vector<Expr> Parts(const Expr& whole) {
    const Type& type = whole.type();
    if (type.is_scalar()) return {whole};
    std::vector<Expr> parts;
    const auto add = [&](const Expr& part) { std::ranges::copy(Parts(part), std::back_inserter(parts)); };
    if (type.fields) {
      for (const Field& field : *type.fields) add(Member(whole, field));
    }
    for (std::int64_t at = 0;
         (type.is_array() || type.is_vector()) && at < type.count && parts.size() <= kMostParts; ++at) {
      add(type.is_array() ? Index(whole, at) : Lane(whole, at));
    }
    if (parts.empty() || parts.size() > kMostParts)
      throw Decline("it has a {} for each work-item", Declaration(type));
    return parts;
  }

  std::vector<Expr> Leaves(const Expr& value) {
    std::vector<Expr> leaves;
    if (value.type().is_scalar()) return {Replace(value, Scalars())};
    if (IsSwizzle(value)) {
      const std::vector<Expr> all = Leaves(value[0]);
      for (const std::int64_t lane : LanesNamed(value->text, value[0].type().count))
        leaves.push_back(all.at(static_cast<std::size_t>(lane)));
    } else if (value.Is(Op::kList)) {
      for (const Expr& part : value->operands) std::ranges::copy(Leaves(part), std::back_inserter(leaves));
      if (leaves.size() != Parts(Variable("", value.type())).size())
        throw Decline("a list of it leaves parts out");
    } else if (IsPlace(value) || (dependence_.Of(value) == 0 && !value.Is(Op::kCast))) {
      for (const Expr& part : Parts(value)) leaves.push_back(Replace(part, Scalars()));
    } else {
      leaves = LaneByLane(value);
    }
    return leaves;
  }

  std::vector<Expr> LaneByLane(const Expr& value) {
    std::vector<std::vector<Expr>> operands;
    for (const Expr& operand : value->operands) operands.push_back(Leaves(operand));
    std::vector<Expr> leaves = Parts(Variable("", value.type()));
    for (std::size_t at = 0; at < leaves.size(); ++at) {
      std::vector<Expr> lane;
      for (const std::vector<Expr>& all : operands) {
        if (all.size() != 1 && all.size() != leaves.size())
          throw Decline("it changes the number of a vector's lanes");
        lane.push_back(all[at % all.size()]);
      }
      leaves[at] = Cast(leaves[at].type(), OfOneLane(value, lane));
    }
    return leaves;
  }

  static Expr OfOneLane(const Expr& value, const std::vector<Expr>& lane) {
    const auto as_mask = [](const Expr& one) { return one.type().is_bool() ? Unary("-", one) : one; };
    const bool shifts_short = (value->text == "<<" || value->text == ">>") && value.type().bytes < kInt.bytes;
    if (value.Is(Op::kCast)) return lane[0];
    if (value.Is(Op::kUnary)) return as_mask(Unary(value->text, lane[0]));
    if (value.Is(Op::kBinary) && !shifts_short) return as_mask(Binary(value->text, lane[0], lane[1]));
    if (value.Is(Op::kSelect) && value[0].type().is_bool()) return Select(lane[0], lane[1], lane[2]);
    if (value.Is(Op::kSelect) && value[0].type().kind == Type::Kind::kSigned)
      return Select(Less(lane[0], 0), lane[1], lane[2]);
    const bool is_lanewise = IsCall(value, CallKind::kExact) || IsCall(value, CallKind::kRounded);
    if (!is_lanewise || (value->text.starts_with("as_") && value[0].type().count != value.type().count)) {
      throw Decline("{} has no form for one lane", Print(value));
    }
    return Call(FunctionFor(value, 1), value.type().WithLanes(1), lane);
  }

  Scheduling& scheduling_;
  Dependence dependence_;
  Substitution parts_;
};

Type TypeWithColumns(const Type& type, std::int64_t count) {
  return type.is_array() ? ArrayOf(TypeWithColumns(*type.element, count), type.count)
                         : ArrayOf(type.Plain(), count);
}

}  // namespace

Block WithColumns(Block body, const std::set<Expr>& arrays, const Axis& columns, Space space) {
  Substitution wider;
  body = Rewrite(std::move(body), [&](Stmt one) -> Block {
    if (!one.Is(Kind::kLet) || !arrays.contains(one.target)) return {std::move(one)};
    Block out{Let(wider[one.target] = Variable(one.target->text,
                                               TypeWithColumns(one.target.type(), columns.count).In(space)))};
    if (one.value) Initialise(one.target, one.value, out);
    return out;
  });
  const Replacer with_column = [&](const Expr& part) -> Expr {
    if (wider.contains(part)) return wider.at(part);
    if (!part.Is(Op::kIndex) || part.type().is_array() || !part[0].type().is_array() ||
        !wider.contains(OwnerOf(part)))
      return {};
    return Index(Index(Replace(part[0], with_column), Replace(part[1], with_column)), columns.counter);
  };
  return Replace(std::move(body), with_column);
}

Block Scalarise(Scheduling& scheduling, Block body, const Axis& lanes, const std::map<Expr, Axes>& seeds) {
  body = WithIndicesForPointers(std::move(body));
  const Dependence dependence(body, seeds);
  const std::set<Expr> addressed = AddressedIn(body);
  std::set<Expr> arrays;
  for (const Expr& variable : DeclaredIn(body)) {
    if (addressed.contains(variable)) throw Decline("it takes the address of {}", variable->text);
    if (!variable.type().is_array() || dependence.Of(variable) == 0) continue;
    if (!variable.type().Innermost().is_number())
      throw Decline("it has an array of {} for each work-item", Declaration(variable.type().Innermost()));
    arrays.insert(variable);
  }
  body = WithColumns(std::move(body), arrays, lanes, Space::kPrivate);
  Splitter splitter(scheduling, body, seeds);
  return Rewrite(std::move(body), [&](Stmt one) { return splitter.Split(std::move(one)); });
}

Flat Flatten(const Expr& place) {
  const Polynomial address = Polynomial::AddressOf(place);
  const std::int64_t size = place.type().Size();
  Flat flat;
  for (const auto& [monomial, factor] : address.terms()) {
    if (monomial.size() == 1 && monomial[0].Is(Op::kVariable) && factor == 1 && !flat.root &&
        (monomial[0].type().is_pointer() || !monomial[0].type().is_integer() || IsMemory(monomial[0]))) {
      flat.root = monomial[0];
      continue;
    }
    if (size == 0 || factor % size != 0)
      throw Decline("{} is no element of an array of its type", Print(place));
    Polynomial term = factor / size;
    for (const Expr& atom : monomial) {
      if (!atom.type().is_integer()) throw Decline("it cannot tell where {} lies", Print(place));
      term = term * Polynomial::Of(atom);
    }
    flat.index = flat.index + term;
  }
  if (!flat.root) throw Decline("it cannot tell where {} lies", Print(place));
  Expr start = flat.root;
  while (start.type().is_array()) start = Index(start, 0);
  flat.pointer = Cast(PointerTo(place.type()), flat.root.type().is_pointer() ? flat.root : AddressOf(start));
  return flat;
}

std::string FunctionFor(const Expr& call, std::int64_t lanes) {
  const std::string& name = call->text;
  if (!name.starts_with("convert_") && !name.starts_with("as_")) return name;
  const std::size_t type = name.find('_') + 1;
  const std::size_t modes = std::min(name.find('_', type), name.size());
  Type result = call.type().WithLanes(lanes);
  result.name.clear();
  return name.substr(0, type) + Declaration(result) + name.substr(modes);
}

}  // namespace clgauge::source::nest
