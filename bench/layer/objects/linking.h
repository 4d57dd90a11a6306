#pragma once

#include <span>
#include <string_view>

#include "layer/format/recipe.h"

namespace clgauge::layer {

// The recipe of one source that builds to what linking these parts gives. Where their -D options differ,
// each part has its own as directives. Its origin says if there is no such source.
Recipe Linked(std::span<const Recipe> parts, std::string_view link_options);

}  // namespace clgauge::layer
