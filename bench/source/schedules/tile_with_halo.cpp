// Stencils and filters read the same elements as their neighbours, a little shifted. A group copies its tile
// with a halo around it to local memory, and so computes each index, with its cases for the edges, only once.
// Each work-item then takes several results, which share what they read.
#include <algorithm>
#include <cmath>
#include <utility>
#include <variant>

#include "source/nest/effects.h"
#include "source/nest/inductions.h"
#include "source/nest/normalise.h"
#include "source/schedules/distribute.h"
#include "source/schedules/pixels.h"
#include "source/schedules/staging.h"
#include "source/schedules/sums_in_registers.h"
#include "source/schedules/widen.h"
#include "support/text.h"

namespace clgauge::source::nest {
namespace {

constexpr std::int64_t kFarthestTap = 128;

Polynomial ProductOf(const Polynomial::Monomial& atoms, std::int64_t factor) {
  Polynomial product = factor;
  for (const Expr& atom : atoms) product = product * Polynomial::Of(atom);
  return product;
}

// The same value, spelt so that equal sums of 32 bits compare equal, also inside of calls.
Expr Canonical(const Expr& value) {
  const auto inside = [](const Expr& whole) {
    return Replace(whole, [&](const Expr& part) { return &*part == &*whole ? Expr() : Canonical(part); });
  };
  if (!(value.type() == kInt) && !(value.type() == kUint)) return inside(value);
  const Polynomial given = Polynomial::Of(value);
  Polynomial sum;
  for (auto [atoms, factor] : std::vector<std::pair<Polynomial::Monomial, std::int64_t>>(
           given.terms().begin(), given.terms().end())) {
    std::ranges::transform(atoms, atoms.begin(), inside);
    sum = sum + ProductOf(atoms, factor);
  }
  return sum.ToExpr(value.type());
}

struct Interval {
  std::int64_t least = std::numeric_limits<std::int64_t>::max();
  std::int64_t most = std::numeric_limits<std::int64_t>::min();

  void Cover(const Interval& other) { *this = {std::min(least, other.least), std::max(most, other.most)}; }
};

// Of a product of atoms that names at most one counter and nothing else, as `k % 5` does.
std::optional<Interval> ValuesOf(const Polynomial::Monomial& atoms, std::int64_t factor,
                                 const std::vector<Counter>& counters) {
  const Expr term = ProductOf(atoms, factor).ToExpr();
  const auto named =
      std::ranges::find_if(counters, [&](const Counter& one) { return Mentions(term, one.variable); });
  const Counter counter = named == counters.end() ? Counter() : *named;
  Interval values;
  for (std::int64_t pass = 0; pass < counter.passes; ++pass) {
    const auto value = ConstantOf(term, [&](const Expr& leaf) {
      return leaf == counter.variable ? std::optional(counter.first + pass * counter.step) : std::nullopt;
    });
    if (!value || std::abs(*value) > kFarthestTap) return std::nullopt;
    values.Cover({*value, *value});
  }
  return values;
}

Interval ValuesOf(const Polynomial& shift, const std::vector<Counter>& counters) {
  Interval sum{0, 0};
  for (const auto& [atoms, factor] : shift.terms()) {
    const Interval term = ValuesOf(atoms, factor, counters).value();
    sum = {sum.least + term.least, sum.most + term.most};
  }
  return sum;
}

// Guesses by how much an index is shifted from a position, in terms of counters. No guess is wrong: a poor
// one leaves an index that no other read shares.
class ShiftFinder {
 public:
  ShiftFinder(const Grid& grid, const std::vector<Counter>& counters, bool has_rows)
      : positions_{grid.x(), has_rows ? grid.y() : Expr()}, counters_(counters) {}

  std::array<Polynomial, 2> Of(const Expr& index) {
    shifts_ = {};
    Search(index);
    return {shifts_[0].value_or(0), shifts_[1].value_or(0)};
  }

 private:
  void Search(const Expr& value) {
    const Polynomial whole = Polynomial::Of(value);
    Polynomial rest = whole;
    for (const std::size_t axis : {1UL, 0UL}) {
      const auto stride = positions_.at(axis) ? whole.Stride(positions_.at(axis)) : std::nullopt;
      if (shifts_.at(axis) || !stride || stride->terms().empty()) continue;
      shifts_.at(axis) = Quotient(rest, *stride);
      rest = rest - *shifts_.at(axis) * *stride;
    }
    for (const auto& [atoms, factor] : whole.terms()) {
      for (const Expr& atom : atoms) {
        for (const Expr& operand : atom->operands) Search(operand);
      }
    }
  }

  Polynomial Quotient(const Polynomial& dividend, const Polynomial& stride) const {
    const auto& [leading, unit] = *stride.terms().rbegin();
    Polynomial quotient;
    for (const auto& [atoms, factor] : dividend.terms()) {
      Polynomial::Monomial others;
      std::ranges::set_difference(atoms, leading, std::back_inserter(others), std::less<>());
      const std::int64_t times = std::llround(static_cast<double>(factor) / static_cast<double>(unit));
      if (others.size() + leading.size() == atoms.size() && ValuesOf(others, times, counters_))
        quotient = quotient + ProductOf(others, times);
    }
    return quotient;
  }

  std::array<Expr, 2> positions_;
  const std::vector<Counter>& counters_;
  std::array<std::optional<Polynomial>, 2> shifts_;
};

// A read that a tile could serve.
struct Tap {
  Expr read;
  Expr root;
  Expr index;  // or coordinates
  std::variant<Flat, Pixel> source;

  Expr ReadAt(Scheduling& scheduling, const Expr& other_index, std::int64_t lanes) const {
    const auto* buffer = std::get_if<Flat>(&source);
    return buffer != nullptr ? ReadWithin(scheduling, *buffer, other_index, lanes)
                             : ReadWithin(std::get<Pixel>(source), other_index);
  }

  // The same for all that differ in their index alone.
  Expr Origin() const {
    const auto* buffer = std::get_if<Flat>(&source);
    return buffer != nullptr ? buffer->pointer : ReadWithin(std::get<Pixel>(source), Zero(index.type()));
  }
};

std::vector<Tap> TapsIn(const Kernel& kernel, const Block& block, const Definitions& definitions) {
  std::vector<Tap> taps;
  for (const Access& access : AccessesOf(block)) {
    const std::optional<Flat> element = access.call ? std::nullopt : ElementOf(access.place, definitions);
    if (element) taps.push_back({access.place, element->root, element->index.ToExpr(), *element});
  }
  for (const Pixel& pixel : PixelsIn(kernel, block, definitions))
    taps.push_back({pixel.read, pixel.image, pixel.coordinates, pixel});
  return taps;
}

// The reads that are one function of the position, but for their shifts.
struct Stencil {
  Tap centre;  // which has no shift
  std::map<Expr, std::array<Polynomial, 2>> shifts;
  std::array<Interval, 2> reach;
};

std::vector<Stencil> StencilsOf(Scheduling& scheduling, const Grid& grid, bool has_rows) {
  const Definitions definitions(grid.item.body);
  const std::vector<Counter> counters = KnownCountersIn(grid.item.body, definitions);
  ShiftFinder finder(grid, counters, has_rows);
  std::map<std::pair<Expr, Expr>, Stencil> found;  // by origin and index
  for (Tap& tap : TapsIn(scheduling.kernel, grid.item.body, definitions)) {
    const std::array<Polynomial, 2> shift = finder.Of(tap.index);
    tap.index = Canonical(Substitute(
        tap.index, {{grid.x(), grid.x() - shift[0].ToExpr()}, {grid.y(), grid.y() - shift[1].ToExpr()}}));
    if (!Mentions(tap.index, grid.x()) || Mentions(tap.index, grid.y()) != has_rows ||
        !IsFunctionOf(scheduling, tap.index, {grid.x(), grid.y(), grid.z()}))
      continue;
    Stencil& stencil = found[{tap.Origin(), tap.index}];
    stencil.centre = tap;
    stencil.shifts[tap.read] = shift;
    for (const std::size_t axis : {0UL, 1UL})
      stencil.reach.at(axis).Cover(ValuesOf(shift.at(axis), counters));
  }
  std::vector<Stencil> stencils;
  for (auto& [key, stencil] : found) {
    const bool has_halo =
        std::ranges::any_of(stencil.reach, [](const Interval& one) { return one.least < one.most; });
    if (has_halo && TryRequireReadOnly(scheduling, stencil.centre.root))
      stencils.push_back(std::move(stencil));
  }
  return stencils;
}

// Widens the halo to the left, if the rows can then be copied in quads. Returns the elements of one copy.
std::int64_t AlignHalo(Scheduling& scheduling, const Grid& grid, const TilePlace& place, Stencil& stencil) {
  const Tap& centre = stencil.centre;
  const auto* buffer = std::get_if<Flat>(&centre.source);
  if (buffer == nullptr || Polynomial::Of(centre.index).Stride(grid.x()) != Polynomial(1) ||
      centre.read.type().Size() * kQuad > kWideBytes)
    return 1;
  const Flat first{buffer->root, buffer->pointer,
                   Polynomial::Of(Substitute(centre.index, {{grid.x(), place.x}}))};
  if (!TryRequireWideReads(scheduling, first, kQuad)) return 1;
  stencil.reach[0].least &= -kQuad;
  return kQuad;
}

void TileWithHalo(Scheduling& scheduling, const Halo& shape) {
  constexpr std::int64_t kMostUnrolled = 128;
  RequireFreeWorkItems(scheduling.kernel);
  FixShortLoops(scheduling, 0);
  PromoteElements(scheduling, /*takes_reads=*/false);
  scheduling.kernel.body = WithoutInductions(std::move(scheduling.kernel.body));
  const Grid grid(scheduling);
  const std::int64_t columns = shape.columns * shape.width;
  const std::int64_t rows = shape.rows * shape.height;
  const std::int64_t group_size = shape.width * shape.height;
  std::vector<Stencil> stencils = StencilsOf(scheduling, grid, rows > 1);
  if (stencils.empty()) throw Decline("it reads nothing that its neighbours read too");

  Block body;
  const TilePlace place = LaunchTiles(scheduling, grid, columns, rows, group_size, body);
  body.front().comment = fmt::format("A group computes a tile of {} x {}, and each work-item {} x {} of it.",
                                     columns, rows, shape.columns, shape.rows);
  const Axis lanes{Variable("lane", kInt), shape.columns};
  const Axis down{Variable("dy", kInt), shape.rows};
  const Expr column = Declare(body, "column", place.me % shape.width * lanes.count + lanes.counter);
  const Expr row = Declare(body, "row", place.me / shape.width * down.count + down.counter);
  Substitution copies;
  std::vector<std::string> names;
  for (Stencil& stencil : stencils) {
    const std::int64_t together = shape.columns > 1 ? AlignHalo(scheduling, grid, place, stencil) : 1;
    const auto& [centre, shifts, reach] = stencil;
    const std::int64_t width = (columns + reach[0].most - reach[0].least + kQuad - 1) / kQuad * kQuad;
    const std::int64_t elements = width * (rows + reach[1].most - reach[1].least);
    const Expr tile = AddLocalArray(scheduling, centre.root->text + "_tile", centre.read.type(), {elements});
    const Expr turn = Variable("turn", kInt);
    Block copy;
    const Expr piece = Declare(copy, "piece", turn * group_size + place.me);
    const std::int64_t pieces = width / together;  // of one row
    const Substitution from{
        {grid.x(), Declare(copy, "from_x", place.x + piece % pieces * together - -reach[0].least)},
        {grid.y(), Declare(copy, "from_y", place.y + piece / pieces - -reach[1].least)}};
    const Expr value =
        Declare(copy, "value", centre.ReadAt(scheduling, Substitute(centre.index, from), together));
    const Expr to = Index(AsVectors(AddressOf(Index(tile, 0)), together), piece);
    copy.push_back(If(Less(piece, elements / together), {Assign(to, value)}));
    body.push_back(
        Commented("The tile and its halo, from within the input. The edges are settled here.",
                  Repeat(turn, (elements / together - 1) / group_size + 1, std::move(copy), kUnrollAll)));
    for (const auto& [read, shift] : shifts) {
      copies[read] = Index(tile, (row + (shift[1] - reach[1].least).ToExpr()) * width + column +
                                     (shift[0] - reach[0].least).ToExpr());
    }
    if (std::ranges::count(names, centre.root->text) == 0) names.push_back(centre.root->text);
  }
  body.push_back(Barrier());
  body.push_back(Let(grid.x(), place.x + column));
  body.push_back(Let(grid.y(), place.y + row));
  Block item = Replace(grid.item.body, [&](const Expr& part) {
    return part.Is(Op::kAddress) ? part : copies.contains(part) ? copies.at(part) : Expr();
  });
  UnrollShortLoops(item, Definitions(item), kMostUnrolled);
  Append(body, Guarded(grid.item.inside, WithoutDeadCode(std::move(item))));
  body = Jam(std::move(body), {down, lanes});
  if (lanes.count > 1) WidenAccesses(scheduling, body);
  scheduling.kernel.body = WithoutDeadCode(std::move(body));
  scheduling.line = InnermostLine(grid.item.body, [&](const Access& one) {
    return copies.contains(one.place) || (one.call && std::ranges::count(names, one.place->text) > 0);
  });
  scheduling.summary = fmt::format(
      "copy tiles of {} × {} of {} with a halo to local memory, for {} × {} results in each work-item",
      columns, rows, Listed(names), shape.columns, shape.rows);
}

const Registration kTileWithHalo(TileWithHalo, kInlinesAll);

}  // namespace
}  // namespace clgauge::source::nest
