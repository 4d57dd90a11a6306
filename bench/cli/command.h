#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "support/errors.h"
#include "support/table.h"

// Subcommands describe their options as data, and parser.cpp alone hands them to CLI11, whose header
// costs more to compile than a subcommand does.
namespace clgauge::cli {

// Receives an option's text, and throws UsageError if it is no good.
using Converter = std::function<void(const std::string&)>;

struct Option {
  using Target = std::variant<bool*, int*, double*, std::string*, std::filesystem::path*,
                              std::vector<std::string>*, Converter>;

  // "--name" or "-o,--output" for an option; "NAME" for a positional argument. A positional list also
  // takes the words after "--".
  std::string names;
  std::string help;
  // Where the value goes. What it holds beforehand is the default. A bool is a flag; a number must be
  // positive and finite.
  Target target;
  std::string value_name;  // for the help, as SECONDS
  bool required = false;
  std::string variable;  // an environment variable that stands in for the option
  bool hidden = false;
  bool follows_dashes =
      false;  // a list that gets all the words after "--", even if an earlier argument is left out
};

struct Subcommand {
  std::string name;
  std::string summary;  // empty: left out of the help
  std::string examples;
  std::vector<Option> options;
  std::function<ExitStatus()> run;  // owns what the options point into
};

// --benchmark_NAME, or else BENCHMARK_NAME in the environment, as in Google Benchmark.
Option BenchmarkOption(const std::string& name, std::string help, Option::Target target,
                       std::string value_name = "");

// --format table|markdown|json, and csv if asked for.
Option FormatOption(Format* format, bool with_csv = false);

// Parses the arguments, and runs the subcommand that they name, or else `fallback`.
ExitStatus Dispatch(const std::vector<std::string>& arguments, const Subcommand& fallback,
                    const std::vector<Subcommand>& subcommands);

}  // namespace clgauge::cli
