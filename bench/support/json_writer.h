#pragma once

#include <concepts>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace clgauge {

// Writes strict JSON. A number that is not finite and an empty optional become null.
//   JsonWriter json;
//   json.Object([&] {
//     json.Field("name", name);
//     json.Key("rows").Array([&] { for (const Row& row : rows) WriteRow(json, row); });
//   });
class JsonWriter {
 public:
  enum class Layout { kIndented, kOneLine };

  explicit JsonWriter(Layout layout = Layout::kIndented);
  ~JsonWriter();

  void Object(const std::function<void()>& members);
  void Array(const std::function<void()>& elements);
  JsonWriter& Key(std::string_view key);

  void Null();
  void Value(std::string_view text);
  void Value(double number);  // a whole number is written without a fraction
  template <std::integral Integer>
  void Value(Integer value) {
    if constexpr (std::same_as<Integer, bool>) {
      Boolean(value);
    } else {
      Value(static_cast<double>(value));
    }
  }
  template <typename T>
  void Value(const std::optional<T>& value) {
    value ? Value(*value) : Null();
  }
  template <typename... Types>
  void Value(const std::variant<Types...>& value) {
    std::visit([this](const auto& held) { this->Value(held); }, value);
  }
  template <typename T>
  void Value(const std::vector<T>& values) {
    Array([&] {
      for (const T& value : values) Value(value);
    });
  }

  template <typename T>
  void Field(std::string_view key, const T& value) {
    Key(key).Value(value);
  }

  // The document, ending in a newline.
  std::string Text() const;

 private:
  struct Output;

  void Boolean(bool value);

  std::unique_ptr<Output> output_;
};

}  // namespace clgauge
