#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tracking/git/repository.h"

namespace clgauge::tracking {

// Makes `tree` a working tree of `commit`, with its submodules. The folder is empty, or has been through this
// function before; then files that git does not track stay, so that the next build is an incremental one.
// Throws UsageError.
//
// The tree is a repository of its own, which borrows the objects and the configuration of `source` and never
// writes there. Unlike a clone, that works where `source` is partial, shallow or another user's.
void CheckOut(const Repository& source, const std::string& commit, const std::filesystem::path& tree);

// Makes the empty folder `tree` what a checkout would be if all of the user's changes were committed. So it
// has no ignored file. Nor has it the untracked files that a build made: `products`, which are relative to
// the root, and those in a build folder of CMake or Meson. Throws UsageError.
void CopyWorkingTree(const Repository& source, const std::filesystem::path& tree,
                     const std::vector<std::filesystem::path>& products = {});

}  // namespace clgauge::tracking
