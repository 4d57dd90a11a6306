#include <cmath>

#include <CLI/CLI.hpp>

#include "cli/command.h"
#include "support/text.h"
#include "support/version.h"

namespace clgauge::cli {
namespace {

CLI::Option* Add(CLI::App& app, const Option& option, bool* flag) {
  return app.add_flag(option.names, *flag, option.help);
}

CLI::Option* Add(CLI::App& app, const Option& option, const Converter& convert) {
  return app.add_option_function<std::string>(option.names, convert, option.help)->take_last();
}

CLI::Option* Add(CLI::App& app, const Option& option, std::vector<std::string>* list) {
  const bool positional = !option.names.starts_with('-');
  return app.add_option(option.names, *list, option.help)->allow_extra_args(positional);
}

CLI::Option* Add(CLI::App& app, const Option& option, std::string* text) {
  return Add(app, option, [text](const std::string& value) { *text = value; })->default_str(*text);
}

CLI::Option* Add(CLI::App& app, const Option& option, std::filesystem::path* path) {
  return Add(app, option, [path](const std::string& value) { *path = value; })->default_str(*path);
}

template <typename Number>
CLI::Option* Add(CLI::App& app, const Option& option, Number* number) {
  const auto require_positive = [](const std::string& text) {
    const double value = std::strtod(text.c_str(), nullptr);
    return value > 0 && std::isfinite(value) ? "" : fmt::format("'{}' is not a positive number", text);
  };
  CLI::Option* added =
      app.add_option(option.names, *number, option.help)->take_last()->check(require_positive);
  return *number > 0 ? added->capture_default_str() : added;
}

// Puts the subcommands first. Shows an option's value and default, and leaves its environment variable to the
// manual.
class HelpFormatter : public CLI::Formatter {
 public:
  std::string make_help(const CLI::App* app, std::string name, CLI::AppFormatMode mode) const override {
    return Wrap(app->get_description()) + '\n' + Fold(make_usage(app, name)) + make_subcommands(app, mode) +
           make_positionals(app) + make_groups(app, mode) + Fold(make_footer(app));
  }

  std::string make_subcommand(const CLI::App* app) const override {
    return Wrap(app->get_description(), fmt::format("  {:<10}", app->get_name()));
  }

  // A name that is longer than most has its description below it.
  std::string make_option(const CLI::Option* option, bool is_positional) const override {
    constexpr std::size_t kIndent = 26;
    const std::string name =
        fmt::format("  {}{}", make_option_name(option, is_positional), make_option_opts(option));
    const std::string text = Wrap(make_option_desc(option), std::string(kIndent, ' '));
    return name.size() + 2 > kIndent || !text.starts_with(std::string(kIndent, ' '))
               ? name + '\n' + text
               : name + text.substr(name.size());
  }

  std::string make_option_opts(const CLI::Option* option) const override {
    const std::string value = option->get_type_name().substr(0, option->get_type_name().find(':'));
    return value.empty() || option->get_positional() ? "" : ' ' + value;
  }

  std::string make_option_desc(const CLI::Option* option) const override {
    const std::string value = option->get_default_str();
    return option->get_description() + (value.empty() ? "" : fmt::format(" (default: {})", value));
  }
};

void Describe(CLI::App& app, const Subcommand& command) {
  app.footer(command.examples);
  for (const Option& option : command.options) {
    CLI::Option* added =
        std::visit([&](const auto& target) { return Add(app, option, target); }, option.target);
    added->type_name(option.value_name)->required(option.required)->envname(option.variable);
    if (option.hidden) added->group("");
  }
}

// CLI11 takes its arguments last first, and would take the word after "--name=" as the value.
std::vector<std::string> ForCli11(std::span<const std::string> arguments) {
  std::vector<std::string> words;
  bool has_options = true;
  for (const std::string& word : arguments) {
    has_options = has_options && word != "--";
    if (has_options && word.starts_with("--") && word.find('=') == word.size() - 1) {
      words.insert(words.end(), {word.substr(0, word.size() - 1), ""});
    } else {
      words.push_back(word);
    }
  }
  return {words.rbegin(), words.rend()};
}

}  // namespace

Option BenchmarkOption(const std::string& name, std::string help, Option::Target target,
                       std::string value_name) {
  std::string variable = "BENCHMARK_" + name;
  std::ranges::transform(variable, variable.begin(), [](unsigned char c) { return std::toupper(c); });
  return {.names = "--benchmark_" + name,
          .help = std::move(help),
          .target = std::move(target),
          .value_name = std::move(value_name),
          .variable = variable};
}

Option FormatOption(Format* format, bool with_csv) {
  std::map<std::string, Format> formats{
      {"table", Format::kTable}, {"markdown", Format::kMarkdown}, {"json", Format::kJson}};
  if (with_csv) formats["csv"] = Format::kCsv;
  const std::string choices = with_csv ? "table, markdown, json or csv" : "table, markdown or json";
  const auto convert = [=](const std::string& name) {
    if (!formats.contains(name)) throw UsageError("--format: '{}' is not {}", name, choices);
    *format = formats.at(name);
  };
  return {.names = "--format", .help = "One of " + choices, .target = convert, .value_name = "FORMAT"};
}

ExitStatus Dispatch(const std::vector<std::string>& arguments, const Subcommand& fallback,
                    const std::vector<Subcommand>& subcommands) {
  if (!arguments.empty() && arguments[0] == "help") {
    std::vector<std::string> words{"--help"};
    if (arguments.size() > 1 && arguments[1] != "help") words.insert(words.begin(), arguments[1]);
    return Dispatch(words, fallback, subcommands);
  }
  CLI::App app(fallback.summary, "clgauge");
  app.set_version_flag("--version", [] { return "clgauge " + DescribeVersion(); });
  app.formatter(std::make_shared<HelpFormatter>());
  app.require_subcommand(0, 1);
  Describe(app, fallback);

  // A subcommand is parsed as a program of its own, so that its words after "--" stay with it.
  const auto named = std::ranges::find(subcommands, arguments.empty() ? "" : arguments[0], &Subcommand::name);
  const Subcommand& command = named == subcommands.end() ? fallback : *named;
  if (&command == &fallback && !arguments.empty() && !arguments[0].starts_with('-')) {
    throw UsageError("there is no subcommand '{}'. See 'clgauge --help'.", OneLine(arguments[0]));
  }
  CLI::App own(command.summary, "clgauge " + command.name);
  own.formatter(app.get_formatter());
  if (&command != &fallback) Describe(own, command);
  for (const Subcommand& listed : subcommands) {
    if (!listed.summary.empty()) app.add_subcommand(listed.name, listed.summary);
  }

  CLI::App& parser = &command == &fallback ? app : own;
  const auto rest = std::ranges::find_if(command.options, &Option::follows_dashes);
  const auto dashes = rest == command.options.end() ? arguments.end() : std::ranges::find(arguments, "--");
  try {
    parser.parse(ForCli11({arguments.begin() + (&command == &fallback ? 0 : 1), dashes}));
  } catch (const CLI::Success& request) {
    parser.exit(request);
    return ExitStatus::kSuccess;
  } catch (const CLI::ParseError& error) {
    throw UsageError("{}\nSee '{} --help'.", OneLine(error.what()), parser.get_name());
  }
  if (const auto misplaced = app.get_subcommands(); !misplaced.empty()) {
    throw UsageError("'{}' must come first, before any option", misplaced[0]->get_name());
  }
  if (dashes != arguments.end()) {
    auto* words = std::get<std::vector<std::string>*>(rest->target);
    words->insert(words->end(), dashes + 1, arguments.end());
  }
  return command.run();
}

}  // namespace clgauge::cli
