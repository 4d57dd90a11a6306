#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/program.h"

namespace clgauge::opencl {

inline constexpr std::size_t kMostSourceBytes = 16'000'000;

// Everything that decides what the compiler makes.
struct Source {
  std::string text;
  std::string options;

  std::string Hash() const;
};

// Gives a file's text by its relative name, or nothing if there is no such file.
using FileLookup = std::function<std::optional<std::string>(const std::string& name)>;

// Joins the files, and puts included ones in place of their #include lines, so that one text holds all that
// a hash must cover and no path reaches the compiler. #line marks keep its messages at the right lines.
// An include that `lookup` lacks is left to the compiler. Throws UsageError if one of `files` is missing.
std::string JoinSources(const std::vector<std::string>& files, const FileLookup& lookup);

// A user's program, joined in that way from its own texts.
Source SourceOf(const Program& program);

// Only a preprocessor knows what `#include MACRO` names. For the first such line that is not yet among the
// program's computed_includes, this gives the directives that lead to it, which leave the string
// `clgauge_include` defined if the line is reached. Asks `lookup` for every file on the way.
std::optional<std::string> NextComputedInclude(const Program& program, const FileLookup& lookup);

}  // namespace clgauge::opencl
