#include "mpitwin/scenario/settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "mpitwin/base/index.hpp"
#include "mpitwin/base/text.hpp"

namespace mpitwin::scenario {
namespace {

std::string spelled(const Scalar& item) {
  if (const auto* text = std::get_if<std::string>(&item)) return fmt::format("\"{}\"", *text);
  return std::visit([](const auto& value) { return fmt::format("{}", value); }, item);
}

std::optional<double> as_number(const Scalar& item) {
  if (const auto* whole = std::get_if<std::int64_t>(&item)) return static_cast<double>(*whole);
  if (const auto* real = std::get_if<double>(&item)) return *real;
  return std::nullopt;
}

std::optional<std::int64_t> as_integer(const Scalar& item) {
  if (const auto* whole = std::get_if<std::int64_t>(&item)) return *whole;
  const auto* real = std::get_if<double>(&item);  // such as 1e6
  if (real == nullptr || std::abs(*real) > 0x1p53 || *real != std::floor(*real))
    return std::nullopt;
  return static_cast<std::int64_t>(*real);
}

template <class Item, class Convert>
std::vector<Item> converted(const std::vector<Scalar>* items, std::vector<Item> otherwise,
                            const Convert& convert) {
  return items == nullptr ? std::move(otherwise) : transformed(*items, convert);
}

template <class Item>
std::vector<Item> without_repeats(const std::vector<Item>& list) {
  std::set<Item> seen;
  std::vector<Item> distinct;
  for (const Item& item : list) {
    if (seen.insert(item).second) distinct.push_back(item);
  }
  return distinct;
}

std::string toml_of(const std::string& text) { return text.empty() ? text : spelled(text); }
std::string toml_of(int number) { return std::to_string(number); }
std::string toml_of(Bytes bytes) {
  return bytes > 0 && bytes % KiB == 0 ? spelled(format_bytes(bytes)) : std::to_string(bytes);
}

template <class Item>
std::string toml_of(const std::vector<Item>& list) {
  const auto items = transformed(list, [](const Item& item) { return toml_of(item); });
  return items.empty() ? "" : fmt::format("[{}]", join(items, ", "));
}

}  // namespace

void Settings::set(const std::string& key, Scalar value) {
  values[key] = {{std::move(value)}, false, where};
}

void Settings::set_list(const std::string& key, std::vector<Scalar> items) {
  values[key] = {std::move(items), true, where};
}

void Keys::declare(const std::string& key, const std::string& type, const std::string& fallback) {
  const auto known = std::ranges::find(declared_, key, &Declaration::key);
  if (known == declared_.end()) {
    declared_.push_back({key, type, fallback});
  } else if (known->type.empty()) {
    *known = {key, type, fallback};
  }
}

bool Keys::has(const std::string& key) {
  declare(key, "", "");
  return settings_.values.contains(key);
}

const std::vector<Scalar>* Keys::find_list(const std::string& key) {
  if (!has(key)) return nullptr;
  const std::vector<Scalar>& items = settings_.values.at(key).items;
  if (items.empty()) refuse(key, "is an empty list; leave the key out to get its default");
  return &items;
}

const Scalar* Keys::find_scalar(const std::string& key) {
  const auto* items = find_list(key);
  if (items == nullptr) return nullptr;
  if (items->size() > 1) refuse(key, "takes one value, not a list");
  return items->data();
}

std::int64_t Keys::to_integer(const std::string& key, const Scalar& item, std::int64_t least,
                              std::int64_t most) const {
  const auto value = as_integer(item);
  if (!value || *value < least || *value > most) {
    refuse(key,
           fmt::format("must be a whole number from {} to {}, not {}", least, most, spelled(item)));
  }
  return *value;
}

Bytes Keys::to_bytes(const std::string& key, const Scalar& item, Bytes most) const {
  const auto* text = std::get_if<std::string>(&item);
  const auto bytes = parse_bytes(text != nullptr ? *text : spelled(item));
  if (!bytes) {
    refuse(key, fmt::format(R"(must be whole bytes, such as 8, "16KiB" or "1MB", not {})",
                            spelled(item)));
  }
  if (*bytes > most) {
    refuse(key, fmt::format("is {}, past the limit of {}", spelled(item), format_bytes(most)));
  }
  return *bytes;
}

std::string Keys::to_text(const std::string& key, const Scalar& item) const {
  const auto* text = std::get_if<std::string>(&item);
  if (text == nullptr) refuse(key, fmt::format("must be text in quotes, not {}", spelled(item)));
  return *text;
}

std::string Keys::to_choice(const std::string& key, const Scalar& item,
                            const std::vector<std::string>& allowed) const {
  const std::string wanted = lower_case(trim(to_text(key, item)));
  const auto found = std::ranges::find(allowed, wanted, lower_case);
  if (found == allowed.end()) {
    refuse(key, fmt::format("cannot be {}; did you mean \"{}\"? It can be {}", spelled(item),
                            nearest(wanted, allowed), join(allowed, ", ")));
  }
  return *found;
}

bool Keys::flag(const std::string& key, bool otherwise) {
  declare(key, "true or false", fmt::format("{}", otherwise));
  const Scalar* item = find_scalar(key);
  if (item == nullptr) return otherwise;
  if (!std::holds_alternative<bool>(*item))
    refuse(key, "must be true or false, not " + spelled(*item));
  return std::get<bool>(*item);
}

int Keys::integer(const std::string& key, int otherwise, int least, int most) {
  return static_cast<int>(long_integer(key, otherwise, least, most));
}

std::int64_t Keys::long_integer(const std::string& key, std::int64_t otherwise, std::int64_t least,
                                std::int64_t most) {
  declare(key, fmt::format("whole number from {}", least),
          otherwise < least ? "" : spelled(otherwise));
  const Scalar* item = find_scalar(key);
  return item == nullptr ? otherwise : to_integer(key, *item, least, most);
}

double Keys::number(const std::string& key, double otherwise, double least, double most) {
  declare(key, fmt::format("number, {} to {}", least, most), spelled(otherwise));
  const Scalar* item = find_scalar(key);
  if (item == nullptr) return otherwise;
  const auto value = as_number(*item);
  if (!value || !(least <= *value && *value <= most)) {
    refuse(key, fmt::format("must be a number from {} to {}, not {}", least, most, spelled(*item)));
  }
  return *value;
}

Bytes Keys::bytes(const std::string& key, Bytes otherwise, Bytes most) {
  declare(key, "size", toml_of(otherwise));
  const Scalar* item = find_scalar(key);
  return item == nullptr ? otherwise : to_bytes(key, *item, most);
}

double Keys::seconds(const std::string& key, double otherwise) {
  declare(key, "time", otherwise < 0 || std::isinf(otherwise) ? "" : spelled(otherwise));
  const Scalar* item = find_scalar(key);
  if (item == nullptr) return otherwise;
  const auto* text = std::get_if<std::string>(item);
  const auto value = text != nullptr ? parse_seconds(*text) : as_number(*item);
  if (!value || !(0 <= *value && *value <= 1e9)) {
    refuse(key, fmt::format(R"(must be a time, such as "2ms" or "10min", not {})", spelled(*item)));
  }
  return *value;
}

std::string Keys::text(const std::string& key, const std::string& otherwise) {
  declare(key, "text", toml_of(otherwise));
  const Scalar* item = find_scalar(key);
  return item == nullptr ? otherwise : to_text(key, *item);
}

std::string Keys::choice(const std::string& key, const std::string& otherwise,
                         const std::vector<std::string>& allowed) {
  declare(key, "one of " + join(allowed, ", "), toml_of(otherwise));
  const Scalar* item = find_scalar(key);
  return item == nullptr ? otherwise : to_choice(key, *item, allowed);
}

std::vector<int> Keys::integers(const std::string& key, std::vector<int> otherwise, int least,
                                int most) {
  declare(key, "whole numbers", toml_of(otherwise));
  return converted(find_list(key), std::move(otherwise), [&](const Scalar& item) {
    return static_cast<int>(to_integer(key, item, least, most));
  });
}

std::vector<Bytes> Keys::sizes(const std::string& key, std::vector<Bytes> otherwise, Bytes most) {
  declare(key, "sizes", toml_of(otherwise));
  return without_repeats(converted(find_list(key), std::move(otherwise),
                                   [&](const Scalar& item) { return to_bytes(key, item, most); }));
}

std::vector<std::string> Keys::texts(const std::string& key, std::vector<std::string> otherwise) {
  declare(key, "texts", toml_of(otherwise));
  return converted(find_list(key), std::move(otherwise),
                   [&](const Scalar& item) { return to_text(key, item); });
}

std::vector<std::string> Keys::choices(const std::string& key, std::vector<std::string> otherwise,
                                       const std::vector<std::string>& allowed) {
  declare(key, "any of " + join(allowed, ", "), toml_of(otherwise));
  return without_repeats(converted(find_list(key), std::move(otherwise), [&](const Scalar& item) {
    return to_choice(key, item, allowed);
  }));
}

void Keys::refuse(const std::string& key, const std::string& reason) const {
  const auto found = settings_.values.find(key);
  throw InputError(found == settings_.values.end() ? settings_.where : found->second.where,
                   fmt::format("'{}' {}", key, reason));
}

void Keys::refuse_unknown() const {
  const std::vector<std::string> known = transformed(declared_, &Declaration::key);
  for (const auto& [key, value] : settings_.values) {
    if (std::ranges::find(known, key) != known.end()) continue;
    throw InputError(value.where, fmt::format("unknown key '{}'; did you mean '{}'? Known here: {}",
                                              key, nearest(key, known), join(known, ", ")));
  }
}

}  // namespace mpitwin::scenario
