#pragma once

#include <cstddef>
#include <string_view>

// What the worker's experiments and the diagnosis agree on.
namespace clgauge {

// The variants. The label of each one's rows says what it changed.
namespace experiment {
inline constexpr std::string_view kAsWritten = "as_written";
inline constexpr std::string_view kGroupsPrefix = "groups_";  // one for each shape of work-group
inline constexpr std::string_view kSingleConstants = "single_constants";
inline constexpr std::string_view kRelaxedMath = "relaxed_math";
inline constexpr std::string_view kBatched = "batched";  // kBatchSize uses and one wait, by the wall clock
inline constexpr std::string_view kColdUse = "cold_use";
inline constexpr std::string_view kCachedUse = "cached_use";

inline constexpr std::size_t kBatchSize = 32;
}  // namespace experiment

// Further fields of their rows.
namespace fact {
inline constexpr std::string_view kLaunches = "launches";
inline constexpr std::string_view kWorkItems = "work_items";    // of the largest launch
inline constexpr std::string_view kWorkGroups = "work_groups";  // of that launch, unless the driver chooses
inline constexpr std::string_view kPadded = "padded";           // present if a global size was rounded up
inline constexpr std::string_view kWeakCheck = "weak_check";
inline constexpr std::string_view kDoubleLiteral = "double_literal";
}  // namespace fact

}  // namespace clgauge
