#include "tracking/store/ancestry.h"

#include <set>

namespace clgauge::tracking {
namespace {

// Each measured commit, and the measured ones before it along its line of descent.
class Lines {
 public:
  static constexpr std::size_t kEmpty = 0;

  std::size_t Extend(std::size_t line, Ancestry::Entry* end) {
    lines_.push_back({end, line, lines_[line].length + 1});
    return lines_.size() - 1;
  }

  // Whether `line` starts with all of `part`.
  bool Includes(std::size_t line, std::size_t part) const {
    while (lines_[line].length > lines_[part].length) line = lines_[line].previous;
    return line == part;
  }

  void MarkAsMain(std::size_t line) {
    for (; line != kEmpty && lines_[line].end->is_on_side_branch; line = lines_[line].previous) {
      lines_[line].end->is_on_side_branch = false;
    }
  }

 private:
  struct Line {
    Ancestry::Entry* end = nullptr;
    std::size_t previous = kEmpty;
    std::size_t length = 0;
  };
  std::vector<Line> lines_{Line()};
};

}  // namespace

Ancestry::Ancestry(const std::vector<std::string>& hashes, const std::vector<Commit>& ancestry) {
  for (const Commit& commit : ancestry) entries_.emplace(commit.hash, Entry{commit, entries_.size(), true});
  std::set<const Entry*> measured;
  for (const std::string& hash : hashes) measured.insert(Find(hash));

  // A merge follows its first parent, unless another parent's line has all the same runs and more.
  Lines lines;
  std::map<std::string_view, std::size_t> line_of;
  std::set<std::string_view> tips;
  for (const Commit& commit : ancestry) {
    std::size_t line = commit.parents.empty() ? Lines::kEmpty : line_of[commit.parents[0]];
    for (const std::string& parent : commit.parents) {
      if (lines.Includes(line_of[parent], line)) line = line_of[parent];
      tips.erase(parent);
    }
    Entry* entry = &entries_.at(commit.hash);
    line_of[commit.hash] = measured.contains(entry) ? lines.Extend(line, entry) : line;
    tips.insert(commit.hash);
  }
  for (const std::string_view tip : tips) lines.MarkAsMain(line_of[tip]);
}

const Ancestry::Entry* Ancestry::Find(const std::string& hash) const {
  const auto found = entries_.lower_bound(hash);
  return !hash.empty() && found != entries_.end() && found->first.starts_with(hash) ? &found->second
                                                                                    : nullptr;
}

}  // namespace clgauge::tracking
