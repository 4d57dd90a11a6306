#include "source/nest/trees.h"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <utility>

#include "source/nest/built_ins.h"
#include "source/nest/effects.h"

namespace clgauge::source::nest {
namespace {

using Items = std::vector<std::int64_t>;

constexpr int kMostSteps = 64;

// Follows the work-items of a group, as far as their way depends on nothing but their ids.
class TreeFinder {
 public:
  TreeFinder(const Definitions& definitions, std::int64_t size)
      : definitions_(definitions), all_(static_cast<std::size_t>(size)) {
    std::iota(all_.begin(), all_.end(), 0);
  }

  bool Follow(const Stmt& statement) { return Follow(statement, all_); }

  // Empty unless each array has become one element, which is all that these statements read of it.
  std::vector<Tree> TreesBefore(const Block& later) {
    std::vector<Tree> trees;
    for (const auto& [array, cells] : cells_) {
      const auto whole =
          std::ranges::max_element(cells, {}, [](const auto& cell) { return cell.second.size(); });
      Items terms = whole->second;
      std::ranges::sort(terms);
      const auto count = static_cast<std::int64_t>(terms.size());
      const bool is_each_once =
          std::ranges::adjacent_find(terms) == terms.end() && terms.front() == 0 && terms.back() == count - 1;
      trees.push_back({array, functions_.at(array), count, whole->first, line_});
      if (!is_each_once || !ReadsOnlyResult(later, trees.back(), all_)) return {};
    }
    return trees;
  }

 private:
  std::optional<std::int64_t> ValueFor(const Expr& resolved, std::int64_t item) const {
    return ConstantOf(resolved, [&](const Expr& leaf) -> std::optional<std::int64_t> {
      if (counters_.contains(leaf)) return counters_.at(leaf);
      if (!IsCall(leaf, CallKind::kWorkItem) || leaf[0] != Expr(0)) return std::nullopt;
      if (leaf->text == "get_local_size") return all_.size();
      return leaf->text == "get_local_id" && item >= 0 ? std::optional(item) : std::nullopt;
    });
  }

  // Those for which it holds, and the others. Nothing if that cannot be told.
  std::optional<std::pair<Items, Items>> Part(const Expr& condition, const Items& items) const {
    const Expr resolved = definitions_.Resolve(condition);
    std::pair<Items, Items> parts;
    for (const std::int64_t item : items) {
      const std::optional<std::int64_t> holds = ValueFor(resolved, item);
      if (!holds) return std::nullopt;
      (*holds != 0 ? parts.first : parts.second).push_back(item);
    }
    return parts;
  }

  bool Follow(const Block& block, const Items& items) {
    return std::ranges::all_of(block, [&](const Stmt& one) { return Follow(one, items); });
  }

  bool Follow(const Stmt& one, const Items& items) {
    if (one.Is(Kind::kIf)) {
      const auto parts = Part(one.condition, items);
      return parts && Follow(one.body, parts->first) && Follow(one.otherwise, parts->second);
    }
    if (one.Is(Kind::kLoop)) return one.target && FollowLoop(one, items);
    if (one.Is(Kind::kLet)) return static_cast<bool>(definitions_.ValueOf(one.target));
    if (one.Is(Kind::kAssign)) return Combine(one, items);
    return one.Is(Kind::kBarrier);
  }

  bool FollowLoop(const Stmt& loop, const Items& items) {
    const auto uniform = [&](const Expr& value) { return ValueFor(definitions_.Resolve(value), -1); };
    std::optional<std::int64_t> counter = uniform(loop.value);
    for (int step = 0; counter && step < kMostSteps; ++step) {
      counters_[loop.target] = *counter;
      const std::optional<std::int64_t> goes_on = uniform(loop.condition);
      if (goes_on == 0) return true;
      if (!goes_on || !Follow(loop.body, items)) return false;
      counter = uniform(loop.next);
    }
    return false;
  }

  // a[x] = a[y] + a[z]
  bool Combine(const Stmt& one, const Items& items) {
    const Expr& value = one.value;
    if (!one.target.Is(Op::kIndex) || one.target.type().space != Space::kLocal ||
        !one.target[0].Is(Op::kVariable) || definitions_.RootOf(one.target) != one.target[0])
      return false;
    const Expr& array = one.target[0];
    const auto is_element = [&](const Expr& part) { return part.Is(Op::kIndex) && part[0] == array; };
    if (!IsReducing(value) || !std::ranges::all_of(value->operands, is_element) ||
        functions_.try_emplace(array, value->text).first->second != value->text)
      return false;
    const std::array indices{definitions_.Resolve(one.target[1]), definitions_.Resolve(value[0][1]),
                             definitions_.Resolve(value[1][1])};
    for (const std::int64_t item : items) {
      const std::array at{ValueFor(indices[0], item), ValueFor(indices[1], item), ValueFor(indices[2], item)};
      if (!at[0] || !at[1] || !at[2]) return false;
      std::map<std::int64_t, Items>& cells = cells_[array];
      Items terms = cells.try_emplace(*at[1], 1, *at[1]).first->second;
      const Items& more = cells.try_emplace(*at[2], 1, *at[2]).first->second;
      terms.insert(terms.end(), more.begin(), more.end());
      if (terms.size() > 2 * all_.size()) return false;
      cells[*at[0]] = std::move(terms);
    }
    line_ = one.line;
    return true;
  }

  bool ReadsOnlyResult(const Block& block, const Tree& tree, const Items& items) const {
    const auto is_harmless = [&](const Access& access) {
      const Expr root = definitions_.RootOf(access.place);
      if (root && (root != tree.array || (access.writes && !access.call))) return true;
      if (!root || access.call || !access.place.Is(Op::kIndex) || access.place[0] != tree.array) return false;
      const Expr index = definitions_.Resolve(access.place[1]);
      return std::ranges::all_of(items,
                                 [&](std::int64_t item) { return ValueFor(index, item) == tree.result; });
    };
    return std::ranges::all_of(block, [&](const Stmt& one) {
      const auto parts = one.Is(Kind::kIf) ? Part(one.condition, items) : std::nullopt;
      return std::ranges::all_of(OwnAccessesOf(one), is_harmless) &&
             ReadsOnlyResult(one.body, tree, parts ? parts->first : items) &&
             ReadsOnlyResult(one.otherwise, tree, parts ? parts->second : items);
    });
  }

  const Definitions& definitions_;
  Items all_;
  std::map<Expr, std::int64_t> counters_;
  std::map<Expr, std::string> functions_;
  std::map<Expr, std::map<std::int64_t, Items>> cells_;  // the first elements that each now combines
  Line line_;
};

class TreeRewriter {
 public:
  TreeRewriter(const Block& body, std::int64_t size, std::function<Block(const std::vector<Tree>&)> rewrite)
      : definitions_(body), size_(size), rewrite_(std::move(rewrite)) {}

  // `later` is what may run after the block.
  Block Run(const Block& block, const Block& later, bool follows_barrier) const {
    Block out;
    for (std::size_t at = 0; at < block.size(); ++at) {
      if (const std::size_t end = follows_barrier ? ReplaceFrom(block, at, later, out) : at; end > at) {
        at = end - 1;
        continue;
      }
      Stmt one = block[at];
      if (one.condition && Contains(one, Kind::kBarrier)) {
        // In a loop, all of the block may run again.
        const Block after = Joined(block, one.Is(Kind::kLoop) ? at : at + 1, later);
        one.body = Run(one.body, after, follows_barrier && one.Is(Kind::kIf));
        one.otherwise = Run(one.otherwise, after, follows_barrier);
      }
      follows_barrier = one.Is(Kind::kBarrier) || (follows_barrier && one.Is(Kind::kLet) &&
                                                   !ChangesMemory(one) && AccessesOf({one}).empty());
      out.push_back(std::move(one));
    }
    return out;
  }

 private:
  static Block Joined(const Block& block, std::size_t first, const Block& later) {
    Block joined(block.begin() + static_cast<std::ptrdiff_t>(first), block.end());
    Append(joined, later);
    return joined;
  }

  // Returns where the trees end, which is `first` if there are none.
  std::size_t ReplaceFrom(const Block& block, std::size_t first, const Block& later, Block& out) const {
    TreeFinder finder(definitions_, size_);
    std::size_t end = first;
    for (TreeFinder trial = finder;
         end < block.size() && !block[end].Is(Kind::kLet) && trial.Follow(block[end]); ++end)
      finder.Follow(block[end]);
    const std::vector<Tree> trees = finder.TreesBefore(Joined(block, end, later));
    if (trees.empty()) return first;
    Append(out, rewrite_(trees));
    out.push_back(Barrier());
    return end;
  }

  Definitions definitions_;
  std::int64_t size_;
  std::function<Block(const std::vector<Tree>&)> rewrite_;
};

}  // namespace

Block RewriteTrees(const Block& body, std::int64_t size,
                   const std::function<Block(const std::vector<Tree>&)>& rewrite) {
  return TreeRewriter(body, size, rewrite).Run(body, {}, false);
}

}  // namespace clgauge::source::nest
