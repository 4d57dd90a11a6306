#pragma once

#include <optional>
#include <string_view>

#include "model/findings.h"

// The part that `end_to_end` builds on.
namespace clgauge::families::compile {

// Which cache is worth having, from the variants `cold`, `driver_cache` and the one that loads a saved
// binary. The id is "binary_cache_pays", "driver_cache_suffices" or "no_cache_pays".
std::optional<Fact> WhichCache(const Readings& readings, std::string_view saved_binary, const Point& where);

}  // namespace clgauge::families::compile
