#include "description/write/toml_tree.h"

#include <algorithm>
#include <sstream>
#include <utility>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <toml++/toml.h>

#include "description/wording.h"
#include "support/text.h"

namespace clgauge {
namespace {

std::string Quoted(std::string_view text) {
  std::ostringstream quoted;
  quoted << toml::toml_formatter(toml::value<std::string>(ValidUtf8(text)),
                                 toml::format_flags::allow_unicode_strings);
  return quoted.str();
}

std::string KeyText(const std::string& key) { return IsWord(key) ? key : Quoted(key); }

}  // namespace

template <typename Node>
TomlTree TomlTree::From(const Node& node) {
  if (const auto* text = node.as_string()) return Text(text->get());
  if (const auto* real = node.as_floating_point()) return Real(real->get());
  if (const auto* whole = node.as_integer()) return Whole(whole->get());
  if (const auto* flag = node.as_boolean()) return Spelled(fmt::to_string(flag->get()));
  TomlTree tree = node.is_array() ? List({}) : TomlTree();
  if (const auto* list = node.as_array()) {
    for (const Node& element : *list) tree.children_.push_back(From(element));
  } else if (const auto* table = node.as_table()) {
    std::vector<std::pair<toml::source_position, std::string>> keys;
    for (const auto& [key, value] : *table) keys.emplace_back(value.source().begin, key.str());
    std::sort(keys.begin(), keys.end());
    for (const auto& [position, key] : keys) tree.Set(key, From(*table->get(key)));
  }
  return tree;
}

TomlTree TomlTree::Parse(std::string_view text) { return From<toml::node>(toml::parse(text)); }

TomlTree TomlTree::Spelled(std::string spelling) {
  TomlTree value;
  value.kind_ = Kind::kValue;
  value.spelling_ = std::move(spelling);
  return value;
}

TomlTree TomlTree::Text(std::string_view text) { return Spelled(Quoted(text)); }

TomlTree TomlTree::Verbatim(const std::string& text) { return Text(Escaped(text)); }

std::string TomlTree::Escaped(const std::string& text) {
  return boost::replace_all_copy(boost::replace_all_copy(text, "{", "{{"), "}", "}}");
}

TomlTree TomlTree::Real(double number) { return Spelled(RealText(number)); }

TomlTree TomlTree::List(std::vector<TomlTree> elements) {
  TomlTree list;
  list.kind_ = Kind::kList;
  list.children_.assign(std::make_move_iterator(elements.begin()), std::make_move_iterator(elements.end()));
  return list;
}

TomlTree TomlTree::OneOrList(std::vector<TomlTree> elements) {
  return elements.size() == 1 ? elements.front() : List(std::move(elements));
}

TomlTree TomlTree::Sizes(const Extent& sizes) {
  std::vector<TomlTree> elements;
  for (const std::size_t size : sizes) elements.push_back(Whole(size));
  return OneOrList(std::move(elements));
}

TomlTree& TomlTree::operator[](std::string_view key) {
  const auto found = std::ranges::find(children_, key, &TomlTree::key_);
  if (found != children_.end()) return *found;
  children_.emplace_back().key_ = key;
  return children_.back();
}

void TomlTree::Set(std::string_view key, TomlTree value) {
  value.key_ = key;
  (*this)[key] = std::move(value);
}

bool TomlTree::Has(std::string_view key) const {
  return std::ranges::count(children_, key, &TomlTree::key_) > 0;
}

void TomlTree::Remove(std::string_view key) {
  std::erase_if(children_, [&](const TomlTree& child) { return child.key_ == key; });
}

std::vector<TomlTree*> TomlTree::Elements() {
  if (!is_list()) return {this};
  std::vector<TomlTree*> elements;
  elements.reserve(children_.size());
  for (TomlTree& child : children_) elements.push_back(&child);
  return elements;
}

bool TomlTree::IsListOfTables() const {
  return is_list() && !children_.empty() &&
         std::ranges::all_of(children_, [](const TomlTree& child) { return child.kind_ == Kind::kTable; });
}

std::string TomlTree::Inline() const {
  if (kind_ == Kind::kValue) return spelling_;
  std::vector<std::string> parts;
  parts.reserve(children_.size());
  for (const TomlTree& child : children_)
    parts.push_back((is_list() ? "" : KeyText(child.key_) + " = ") + child.Inline());
  return is_list() ? fmt::format("[{}]", Join(parts, ", ")) : fmt::format("{{ {} }}", Join(parts, ", "));
}

// The top level's tables get a header, and so does each `run`.
std::string TomlTree::Sections(const std::string& path) const {
  std::string lines;
  std::string sections;
  for (const TomlTree& child : children_) {
    const std::string child_path = path + KeyText(child.key_);
    const bool has_header =
        path.empty() || (child.key_ == "run" && path != "buffers." && path != "programs.");
    if (has_header && child.kind_ == Kind::kTable) {
      sections += fmt::format("\n[{}]\n{}", child_path, child.Sections(child_path + '.'));
    } else if (has_header && child.IsListOfTables()) {
      for (const TomlTree& table : child.children_) {
        sections += fmt::format("\n[[{}]]\n{}", child_path, table.Sections(child_path + '.'));
      }
    } else {
      lines += fmt::format("{} = {}\n", KeyText(child.key_), child.Inline());
    }
  }
  return lines + sections;
}

std::string TomlTree::Document() const { return Sections(""); }

}  // namespace clgauge
