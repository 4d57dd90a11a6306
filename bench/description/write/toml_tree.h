#pragma once

#include <concepts>
#include <list>
#include <string>
#include <string_view>
#include <vector>

#include "model/step.h"

namespace clgauge {

// TOML to edit and print. It keeps the order of keys, which params and buffers need and toml++ loses.
class TomlTree {
 public:
  TomlTree() = default;  // an empty table

  static TomlTree Parse(std::string_view text);  // which must be valid
  static TomlTree Text(std::string_view text);
  static TomlTree Verbatim(const std::string& text);    // in which no brace is taken for an {expression}
  static std::string Escaped(const std::string& text);  // as Verbatim() has it
  static TomlTree Real(double number);
  static TomlTree Whole(std::integral auto number) { return Spelled(std::to_string(number)); }
  static TomlTree True() { return Spelled("true"); }
  static TomlTree List(std::vector<TomlTree> elements);
  static TomlTree OneOrList(std::vector<TomlTree> elements);
  static TomlTree Sizes(const Extent& sizes);

  bool is_list() const { return kind_ == Kind::kList; }

  // A table's member. An empty table is added if there is none.
  TomlTree& operator[](std::string_view key);
  void Set(std::string_view key, TomlTree value);
  bool Has(std::string_view key) const;
  void Remove(std::string_view key);

  // A list's elements. Anything else stands for a list of one.
  std::vector<TomlTree*> Elements();

  // On one line, as it would follow `key = `.
  std::string Inline() const;

  // Of a table, as a whole file.
  std::string Document() const;

 private:
  enum class Kind { kTable, kList, kValue };

  template <typename Node>
  static TomlTree From(const Node& node);
  static TomlTree Spelled(std::string spelling);

  bool IsListOfTables() const;
  std::string Sections(const std::string& path) const;

  Kind kind_ = Kind::kTable;
  std::string key_;
  std::string spelling_;
  std::list<TomlTree> children_;  // a reference to one outlives the adding of others
};

}  // namespace clgauge
