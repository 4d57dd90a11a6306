#include "source/schedules/staging.h"

#include <algorithm>
#include <map>
#include <utility>

#include "source/nest/built_ins.h"
#include "source/nest/effects.h"
#include "source/nest/loops.h"

namespace clgauge::source::nest {
namespace {

constexpr std::int64_t kLongestFixedLoop = 128;

// With `a % c` written as `a - a / c * c`, so that a group's id and a local id add up to a position again.
Expr WithoutRemainders(const Expr& root) {
  return Replace(root, [](const Expr& part) {
    const bool is_remainder = part.Is(Op::kBinary, "%") && ConstantOf(part[1]).value_or(0) > 0;
    return is_remainder ? part[0] - part[0] / part[1] * part[1] : Expr();
  });
}

std::optional<contract::Expression> FactorOnHost(const Scheduling& scheduling, const Expr& atom,
                                                 std::vector<contract::Condition>& needs) {
  for (const contract::ArgumentRule& added : scheduling.terms.rule.arguments) {
    if (scheduling.kernel.parameters.at(added.index) == atom) return added.value;
  }
  return atom.Is(Op::kVariable) ? scheduling.OnHost(atom, needs) : std::nullopt;
}

void CollectBounds(const Scheduling& scheduling, const Block& block, const Definitions& definitions,
                   int depth, std::set<Expr>& bounds) {
  for (const Stmt& one : block) {
    CollectBounds(scheduling, one.body, definitions, depth - (one.Is(Kind::kLoop) ? 1 : 0), bounds);
    CollectBounds(scheduling, one.otherwise, definitions, depth, bounds);
    const std::optional<Range> range = depth <= 0 ? RangeOf(one) : std::nullopt;
    if (!range) continue;
    const Expr length =
        (definitions.PolynomialOf(range->limit) - definitions.PolynomialOf(range->first)).ToExpr();
    std::vector<contract::Condition> unused;
    const auto on_host = scheduling.OnHost(length, unused);
    if (!on_host || scheduling.GreatestOf(*on_host).value_or(0) > kLongestFixedLoop) continue;
    bounds.merge(FindParts({Do(length)}, [&](const Expr& part) { return scheduling.IsParameter(part); }));
  }
}

std::int64_t AlignmentForVectors(const Type& array) {
  const Type& element = array.Innermost();
  return std::max({kWideBytes, array.alignment, element.is_vector() ? element.Size() : 0});
}

// The passes of the innermost loops together, or nothing if the source does not show them.
std::optional<std::int64_t> TotalPassesOf(const Block& block, const Definitions& definitions) {
  std::int64_t most = 1;
  for (const Stmt& one : block) {
    const auto own = one.Is(Kind::kLoop) ? PassesOf(one, definitions) : 1;
    const auto taken = TotalPassesOf(one.body, definitions);
    const auto other = TotalPassesOf(one.otherwise, definitions);
    if (!own || !taken || !other || *own * *taken > kLongestFixedLoop * kLongestFixedLoop)
      return std::nullopt;
    most = std::max({most, *own * *taken, *other});
  }
  return most;
}

// Of the rows, if an integer is the position in a launch of one dimension, divided by that. Null if not.
Expr RowLengthIn(Scheduling& scheduling, const Expr& part, const Expr& position,
                 const Definitions& definitions) {
  if ((!part.Is(Op::kBinary, "/") && !part.Is(Op::kBinary, "%")) || !part.type().is_integer()) return {};
  const Expr rest =
      (Polynomial::Of(WithoutRemainders(definitions.Resolve(part[0]))) - Polynomial::Of(position)).ToExpr();
  std::vector<contract::Condition> unused;
  const bool is_id =
      ConstantOf(rest) == 0 || FactorOnHost(scheduling, rest, unused) == contract::GlobalOffset(0);
  return is_id ? definitions.Resolve(part[1]) : Expr();
}

void Unflatten(Scheduling& scheduling, Grid& grid) {
  constexpr std::int64_t kShortestSide = 8;
  constexpr std::int64_t kMostItems = 1 << 30;
  const Definitions definitions(grid.item.body);
  const Expr flat = grid.positions[0];
  const auto length_in = [&](const Expr& part) { return RowLengthIn(scheduling, part, flat, definitions); };
  for (const Expr& division :
       FindParts(grid.item.body, [&](const Expr& part) { return static_cast<bool>(length_in(part)); })) {
    const Expr length = length_in(division);
    const contract::Expression size = contract::GlobalSize(0);
    std::vector<contract::Condition> needs{contract::Equals{contract::GlobalOffset(0), 0},
                                           contract::AtMost{size, kMostItems}};
    const auto columns = scheduling.OnHost(length, needs);
    if (!columns || scheduling.GreatestOf(contract::Min(*columns, FloorDiv(size, *columns))) < kShortestSide)
      continue;
    needs.insert(needs.end(), {contract::AtMost{1, *columns}, contract::AtMost{*columns, kMostItems}});
    if (!scheduling.TryRequire(needs)) continue;
    const Expr x = grid.positions[0] = Variable(flat->text, kInt);
    const Expr& y = grid.positions[1];
    grid.sizes = {*columns, CeilDiv(size, *columns)};
    const Replacer split = [&](const Expr& part) {
      if (part == flat) return y * Cast(kInt, length) + x;
      return length_in(part) == length ? Cast(part.type(), part->text == "/" ? y : x) : Expr();
    };
    const Expr is_in_grid =
        And(Less(x, Cast(kInt, length)), Less(y, scheduling.AddArgument("rows", grid.sizes[1])));
    grid.item = {Replace(grid.item.body, split), And(is_in_grid, Replace(grid.item.inside, split))};
    return;
  }
}

}  // namespace

Grid::Grid(Scheduling& scheduling) {
  std::vector<Position> used;
  for (std::size_t d = 0; d < positions.size(); ++d) {
    positions.at(d) = Variable(fmt::format("position{}", d), kInt);
    if (d >= scheduling.Dimensions()) continue;
    used.push_back({positions.at(d)});
    sizes.push_back(contract::GlobalSize(d));
  }
  item = Renumber(scheduling, scheduling.kernel.body, used);
  if (sizes.size() == 1) Unflatten(scheduling, *this);
  const Definitions definitions(item.body);
  std::array<int, 3> adjacent{};
  for (const Access& access : AccessesOf(item.body)) {
    const std::optional<Flat> element = access.writes ? ElementOf(access.place, definitions) : std::nullopt;
    for (std::size_t d = 0; element && d < sizes.size(); ++d)
      adjacent.at(d) += static_cast<int>(element->index.Stride(positions.at(d)) == Polynomial(1));
  }
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t d) { return adjacent.at(d); });
}

std::vector<contract::Expression> Grid::Tiles(std::int64_t columns, std::int64_t rows) const {
  if (rows > 1 && order[1] >= sizes.size()) throw Decline("it has too few dimensions");
  const std::array spans{columns, rows, std::int64_t{1}};
  std::vector<contract::Expression> tiles;
  for (std::size_t d = 0; d < sizes.size(); ++d)
    tiles.push_back(order.at(d) < sizes.size() ? CeilDiv(sizes[order.at(d)], spans.at(d)) : 1);
  return tiles;
}

TilePlace LaunchTiles(Scheduling& scheduling, const Grid& grid, std::int64_t columns, std::int64_t rows,
                      std::int64_t group_size, Block& head) {
  std::vector<contract::Expression> items = grid.Tiles(columns, rows);
  items[0] = items[0] * group_size;
  const auto size = static_cast<std::size_t>(group_size);
  LaunchAs(scheduling, items, {size});
  scheduling.kernel.required_local = {size, 1, 1};
  // The remainder tells the compiler the range.
  TilePlace place{Declare(head, "me", Cast(kInt, Cast(kUint, WorkItem("get_local_id", 0)) % group_size)),
                  Declare(head, "tile_x", Id("get_group_id", 0)) * columns,
                  Declare(head, "tile_y", Id("get_group_id", 1)) * rows};
  head.push_back(Let(grid.z(), Id("get_group_id", 2)));
  return place;
}

std::optional<Flat> ElementOf(const Expr& place, const Definitions& definitions) try {
  if (!IsMemory(place) || !place.type().is_number() || place.type().is_volatile) return std::nullopt;
  const Flat flat = Flatten(definitions.Resolve(place));
  const Flat rejoined = Flatten(WithoutRemainders(definitions.Resolve(place)));
  if (flat.root.type().is_pointer() && !definitions.IsStable(flat.root)) return std::nullopt;
  return rejoined.index.terms().size() < flat.index.terms().size() ? rejoined : flat;
} catch (const Decline&) {
  return std::nullopt;
}

bool TryRequireReadOnly(Scheduling& scheduling, const Expr& root) {
  const Type& type = root.type();
  const bool is_shared =
      type.is_pointer() ? type.element->space != Space::kLocal : type.space == Space::kImage;
  if (!scheduling.IsParameter(root) || !is_shared) return false;
  const Block& body = scheduling.kernel.body;
  const Definitions definitions(body);
  const auto changes = [&](const Access& access) {
    return access.writes && definitions.RootOf(access.place) == root;
  };
  return std::ranges::none_of(AccessesOf(body), changes) && scheduling.TryRequireUnaliased(root, body, false);
}

bool IsFunctionOf(const Scheduling& scheduling, const Expr& index, const std::vector<Expr>& variables) {
  return IsHarmless(index) && !AnyPart(index, [&](const Expr& part) {
           return part.Is(Op::kVariable) && !scheduling.IsParameter(part) &&
                  std::ranges::count(variables, part) == 0;
         });
}

Expr AsVectors(const Expr& pointer, std::int64_t lanes) {
  if (lanes == 1) return pointer;
  const Type& element = *pointer.type().element;
  Type vector = element.WithLanes(lanes).In(element.space);
  vector.is_const = element.is_const;
  return Cast(PointerTo(vector), pointer);
}

Expr ReadWithin(Scheduling& scheduling, const Flat& buffer, const Expr& index, std::int64_t lanes) {
  const std::int64_t bytes = buffer.pointer.type().element->Size();
  scheduling.RequireIntIndices(buffer.root, bytes);
  const contract::Expression length =
      FloorDiv(contract::BytesOf(scheduling.IndexOf(buffer.root)), bytes * lanes);
  const Expr last = scheduling.AddArgument("last_of_" + buffer.root->text, length - 1, kUint);
  return Index(AsVectors(buffer.pointer, lanes), Min(Cast(kUint, index) / lanes, last));
}

bool TryRequireAligned(Scheduling& scheduling, const Flat& first, std::int64_t lanes) {
  const Type& element = *first.pointer.type().element;
  if (!scheduling.IsParameter(first.root) || element.space == Space::kLocal || !element.is_scalar() ||
      element.is_bool() || (element.is_float() && element.bytes < kFloat.bytes))
    return false;
  std::vector<contract::Condition> needs{
      contract::Divides{lanes * element.bytes, contract::AddressOf(scheduling.IndexOf(first.root))}};
  // What the host knows of each term, summed by what it does not know.
  std::map<Polynomial::Monomial, contract::Expression> factors;
  for (const auto& [monomial, factor] : first.index.terms()) {
    if (factor % lanes == 0) continue;
    Polynomial::Monomial unknown;
    contract::Expression known = factor;
    for (const Expr& atom : monomial) {
      const auto value = FactorOnHost(scheduling, atom, needs);
      if (value) known = known * *value;
      if (!value) unknown.push_back(atom);
    }
    factors[unknown] = factors[unknown] + known;
  }
  for (const auto& [unknown, known] : factors) needs.emplace_back(contract::Divides{lanes, known});
  return scheduling.TryRequire(needs);
}

bool TryRequireWideReads(Scheduling& scheduling, const Flat& first, std::int64_t lanes) {
  const contract::Terms before = scheduling.terms;
  const contract::Divides is_whole{lanes * first.pointer.type().element->Size(),
                                   contract::BytesOf(scheduling.IndexOf(first.root))};
  if (TryRequireAligned(scheduling, first, lanes) && scheduling.TryRequire({is_whole})) return true;
  scheduling.terms = before;
  return false;
}

void FixShortLoops(Scheduling& scheduling, int least_depth) {
  Kernel& kernel = scheduling.kernel;
  const Definitions definitions(kernel.body);
  std::set<Expr> bounds;
  CollectBounds(scheduling, kernel.body, definitions, least_depth, bounds);
  for (const Expr& bound : bounds) {
    std::vector<contract::Condition> needs;
    const contract::Expression given = scheduling.OnHost(bound, needs).value();
    const std::int64_t value = scheduling.GreatestOf(given).value_or(0);
    if (!scheduling.TryRequire({contract::Equals{given, value}})) continue;
    kernel.parameters[scheduling.IndexOf(bound)] = Variable("given_" + bound->text, bound.type());
    kernel.body.insert(kernel.body.begin(), Let(bound, Integer(value, bound.type())));
  }
}

void UnrollShortLoops(Block& block, const Definitions& definitions, std::int64_t most_passes) {
  for (Stmt& one : block) {
    const bool is_short = one.Is(Kind::kLoop) && !Contains(one, Kind::kBarrier) &&
                          TotalPassesOf({one}, definitions).value_or(most_passes + 1) <= most_passes;
    if (is_short) one.unroll = kUnrollAll;
    UnrollShortLoops(one.body, definitions, most_passes);
    UnrollShortLoops(one.otherwise, definitions, most_passes);
  }
}

std::vector<Counter> KnownCountersIn(const Block& block, const Definitions& definitions) {
  std::vector<Counter> counters;
  Visit(block, [&](const Stmt& loop) {
    const std::optional<Range> range = RangeOf(loop);
    if (!range) return;
    const auto first = ConstantOf(definitions.Resolve(range->first));
    const auto step = ConstantOf(definitions.Resolve(range->step));
    const std::int64_t passes = PassesOf(loop, definitions).value_or(0);
    if (first && step && passes > 0 && std::in_range<std::int16_t>(*first) &&
        std::in_range<std::int16_t>(*step * passes))
      counters.push_back({loop.target, *first, *step, passes});
  });
  return counters;
}

Expr AddLocalArray(Scheduling& scheduling, const std::string& name, const Type& element,
                   const std::vector<std::int64_t>& counts) {
  Type type = element.Plain().In(Space::kLocal);
  for (std::size_t at = counts.size(); at-- > 0;) type = ArrayOf(type, counts[at]);
  type.alignment = std::max(element.alignment, AlignmentForVectors(type));
  if (type.Size() + type.alignment > FreeLocalBytes(scheduling))
    throw Decline("its tiles do not fit in local memory");
  return scheduling.kernel.statics.emplace_back(Let(Variable(name, type))).target;
}

void DeclareLocalParameters(Scheduling& scheduling) {
  Kernel& kernel = scheduling.kernel;
  for (std::size_t index = 0; index < kernel.parameters.size(); ++index) {
    const Expr parameter = kernel.parameters[index];
    if (!parameter.type().is_pointer() || parameter.type().element->space != Space::kLocal) continue;
    if (!Mentions(kernel.body, parameter)) continue;
    const Type& element = *parameter.type().element;
    const std::int64_t bytes = scheduling.GreatestOf(contract::BytesOf(index)).value_or(0);
    if (element.Size() == 0 || element.is_const || bytes == 0)
      throw Decline("it cannot make an array of {}", parameter->text);
    scheduling.terms.Require(contract::AtMost{contract::BytesOf(index), bytes});
    const Expr array = Variable(parameter->text, ArrayOf(element, (bytes - 1) / element.Size() + 1));
    kernel.statics.push_back(Let(array));
    kernel.body = Substitute(std::move(kernel.body), {{parameter, AddressOf(Index(array, 0))}});
    kernel.parameters[index] = Variable("given_" + parameter->text, parameter.type());
  }
}

void AlignLocalArrays(Scheduling& scheduling) {
  Kernel& kernel = scheduling.kernel;
  const auto padding = kWideBytes * std::ssize(kernel.statics);
  if (scheduling.device().is_cpu() || FreeLocalBytes(scheduling) < padding) return;
  Substitution aligned;
  for (Stmt& let : kernel.statics) {
    Type type = let.target.type();
    if (!type.is_array() || type.space != Space::kLocal) continue;
    type.alignment = AlignmentForVectors(type);
    const Expr array = Variable(let.target->text, type);
    aligned[std::exchange(let.target, array)] = array;
  }
  kernel.body = Substitute(std::move(kernel.body), aligned);
}

}  // namespace clgauge::source::nest
