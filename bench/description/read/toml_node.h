#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include "description/description.h"
#include "model/element_type.h"
#include "support/text.h"

// For description_reader.cpp alone, since toml++ is slow to compile.
namespace clgauge {

// A TOML value that knows where it stands, and reads as one of a description's types or throws
// DescriptionError.
class Node {
 public:
  Node(const toml::node& node, Place place, std::size_t depth = 0)
      : node_(&node), place_(std::move(place)), depth_(depth) {
    place_.line = std::max<std::size_t>(node.source().begin.line, 1);
    if (depth > kMostNesting) throw DescriptionError(place_, "this is nested too deeply");
    if (node.value<std::string_view>() == kBlank) {
      throw DescriptionError(place_, "this is still blank: put a value in place of \"{}\"", kBlank);
    }
  }

  const toml::node* operator->() const { return node_; }
  const Place& place() const { return place_; }

  // A table's members, in the order of the file.
  std::vector<std::pair<std::string, Node>> Members() const {
    std::vector<std::pair<toml::source_position, std::string>> keys;
    for (const auto& [key, value] : AsTable()) keys.emplace_back(value.source().begin, key.str());
    std::sort(keys.begin(), keys.end());
    std::vector<std::pair<std::string, Node>> members;
    members.reserve(keys.size());
    for (const auto& [position, key] : keys) members.emplace_back(key, *Find(key));
    return members;
  }

  void AllowKeys(const std::vector<std::string_view>& known) const {
    for (const auto& [key, member] : Members()) {
      if (std::ranges::count(known, key) > 0) continue;
      throw DescriptionError(member.place(), "unknown key; the keys here are {}", fmt::join(known, ", "));
    }
  }

  std::optional<Node> Find(std::string_view key) const {
    const toml::node* member = AsTable().get(key);
    if (member == nullptr) return std::nullopt;
    const std::string path = place_.key + (place_.key.empty() ? "" : ".") + OneLine(key);
    return Node(*member, {.file = place_.file, .key = path}, depth_ + 1);
  }

  Node Require(std::string_view key, std::string_view example) const {
    if (const std::optional<Node> member = Find(key)) return *member;
    throw DescriptionError(place_, "'{}' is missing; add it, as in {}", key, example);
  }

  // A list's elements. Anything else stands for a list of one.
  std::vector<Node> Elements() const {
    if (!node_->is_array()) return {*this};
    std::vector<Node> elements;
    for (const toml::node& element : *node_->as_array()) elements.emplace_back(element, place_, depth_ + 1);
    if (elements.empty()) throw DescriptionError(place_, "this list is empty; give it a value");
    return elements;
  }

  AxisValue AsNumber() const {
    if (const auto* flag = node_->as_boolean()) return flag->get() ? 1 : 0;
    if (const auto* real = node_->as_floating_point(); real != nullptr && std::isfinite(real->get())) {
      return real->get();
    }
    const auto* whole = node_->as_integer();
    if (whole == nullptr) throw DescriptionError(place_, "this must be a finite number, or text in quotes");
    if (whole->get() > kLargestExact || whole->get() < -kLargestExact) {
      throw DescriptionError(place_, "whole numbers are exact only up to 2^53; use a smaller one");
    }
    return whole->get();
  }

  Setting AsSetting() const {
    if (const auto* text = node_->as_string()) return {OneLine(text->get()), place_};
    if (const auto* whole = node_->as_integer()) return {std::to_string(whole->get()), place_};
    return {fmt::to_string(AsNumber().Number()), place_};
  }

  Settings AsSettings() const {
    Settings settings;
    for (const Node& element : Elements()) settings.push_back(element.AsSetting());
    return settings;
  }

  std::optional<Setting> FindSetting(std::string_view key) const {
    const std::optional<Node> member = Find(key);
    return member ? std::optional(member->AsSetting()) : std::nullopt;
  }

  bool Flag(std::string_view key, bool otherwise) const {
    const std::optional<Node> member = Find(key);
    if (!member) return otherwise;
    if (!(*member)->is_boolean())
      throw DescriptionError(member->place(), "this must be true or false, unquoted");
    return (*member)->as_boolean()->get();
  }

 private:
  static constexpr std::size_t kMostNesting = 16;

  const toml::table& AsTable() const {
    if (!node_->is_table()) throw DescriptionError(place_, "this must be a table, as {{ key = value }}");
    return *node_->as_table();
  }

  const toml::node* node_;
  Place place_;
  std::size_t depth_;
};

}  // namespace clgauge
