#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "source/nest/form.h"
#include "source/nest/loops.h"

namespace clgauge::source::nest {

// Steps with barriers between them that combine the first elements of a local array, where only one element
// is read afterwards. They are found by following each work-item through them, so their spelling does not
// matter.
struct Tree {
  Expr array;
  std::string function;     // as in Reduction
  std::int64_t count = 0;   // each of so many elements goes in once
  std::int64_t result = 0;  // the element that gets it
  Line line;
};

// For groups of `size` work-items in one dimension. `rewrite` gets the trees that share their steps, and
// returns what stands in their place. A barrier comes before that, and one is put after it.
Block RewriteTrees(const Block& body, std::int64_t size,
                   const std::function<Block(const std::vector<Tree>&)>& rewrite);

}  // namespace clgauge::source::nest
