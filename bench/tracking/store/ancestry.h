#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "tracking/git/repository.h"

namespace clgauge::tracking {

// How the commits of some runs descend from each other.
class Ancestry {
 public:
  struct Entry {
    Commit commit;
    std::size_t position = 0;  // greater than that of each ancestor
    // It lies on a branch that went its own way and was merged later, so its times would jump back and forth
    // among those of the main line.
    bool is_on_side_branch = false;
  };

  // `ancestry` holds the commits of `hashes` and all their ancestors, parents first.
  Ancestry(const std::vector<std::string>& hashes, const std::vector<Commit>& ancestry);

  // Null for a commit that is not there. The hash may be short.
  const Entry* Find(const std::string& hash) const;

 private:
  std::map<std::string, Entry> entries_;  // by the whole hash
};

}  // namespace clgauge::tracking
