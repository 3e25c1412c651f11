#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/units.hpp"

namespace mpitwin::scenario {

using Scalar = std::variant<bool, std::int64_t, double, std::string>;

/// The value of one key. Where a list is expected, a lone scalar counts as a list of one.
struct Value {
  std::vector<Scalar> items;
  bool is_list = false;
  Location where;
};

/// One table of a scenario, as the user wrote it.
struct Settings {
  std::map<std::string, Value> values;
  Location where;

  void set(const std::string& key, Scalar value);
  void set_list(const std::string& key, std::vector<Scalar> items);
};

/// A key that was asked for.
struct Declaration {
  std::string key;
  /// In words, such as "whole number, 1 to 8".
  std::string type;
  /// As TOML; empty if leaving the key out means something else than any value.
  std::string fallback;
};

/// Typed, checked access to a table. The keys that are asked for are the keys that exist, so a
/// kernel declares a key, with its type, range and default, in the one line that reads it.
/// Every method throws InputError with the key's file and line.
class Keys {
 public:
  explicit Keys(const Settings& settings) : settings_(settings) {}

  bool has(const std::string& key);
  bool flag(const std::string& key, bool otherwise);
  int integer(const std::string& key, int otherwise, int least, int most);
  std::int64_t long_integer(const std::string& key, std::int64_t otherwise, std::int64_t least,
                            std::int64_t most);
  double number(const std::string& key, double otherwise, double least, double most);
  /// 4096 or "4KiB".
  Bytes bytes(const std::string& key, Bytes otherwise, Bytes most);
  /// "2ms", or a number of seconds.
  double seconds(const std::string& key, double otherwise);
  std::string text(const std::string& key, const std::string& otherwise);
  /// One of `allowed`, in any letter case.
  std::string choice(const std::string& key, const std::string& otherwise,
                     const std::vector<std::string>& allowed);

  /// Lists are never empty unless `otherwise` is. `sizes` and `choices` drop repeats.
  std::vector<int> integers(const std::string& key, std::vector<int> otherwise, int least,
                            int most);
  std::vector<Bytes> sizes(const std::string& key, std::vector<Bytes> otherwise, Bytes most);
  std::vector<std::string> texts(const std::string& key, std::vector<std::string> otherwise);
  std::vector<std::string> choices(const std::string& key, std::vector<std::string> otherwise,
                                   const std::vector<std::string>& allowed);

  [[noreturn]] void refuse(const std::string& key, const std::string& reason) const;
  /// Refuses a key that nothing asked for, naming the nearest one that something did.
  void refuse_unknown() const;
  const std::vector<Declaration>& declared() const { return declared_; }

 private:
  void declare(const std::string& key, const std::string& type, const std::string& fallback);
  const Scalar* find_scalar(const std::string& key);
  const std::vector<Scalar>* find_list(const std::string& key);
  std::int64_t to_integer(const std::string& key, const Scalar& item, std::int64_t least,
                          std::int64_t most) const;
  Bytes to_bytes(const std::string& key, const Scalar& item, Bytes most) const;
  std::string to_text(const std::string& key, const Scalar& item) const;
  std::string to_choice(const std::string& key, const Scalar& item,
                        const std::vector<std::string>& allowed) const;

  const Settings& settings_;
  std::vector<Declaration> declared_;
};

}  // namespace mpitwin::scenario
