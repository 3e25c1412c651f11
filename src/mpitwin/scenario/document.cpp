#include "mpitwin/scenario/document.hpp"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

#include "mpitwin/base/index.hpp"
#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/text.hpp"

namespace mpitwin::scenario {
namespace {

Scalar scalar_of(const toml::node& node, const Location& where) {
  if (const auto* value = node.as_boolean()) return value->get();
  if (const auto* value = node.as_integer()) return value->get();
  if (const auto* value = node.as_floating_point()) return value->get();
  if (const auto* value = node.as_string()) return value->get();
  throw InputError(where, "a value must be a number, text, true, false or a flat list of those");
}

Value value_of(const toml::node& node, const Location& where) {
  const toml::array* list = node.as_array();
  if (list == nullptr) return {{scalar_of(node, where)}, false, where};
  Value value{{}, true, where};
  for (const toml::node& item : *list) value.items.push_back(scalar_of(item, where));
  return value;
}

void add_key(Settings& settings, const toml::key& key, const toml::node& node) {
  const Location where{settings.where.file, key.source().begin.line};
  if (node.is_table() || node.is_array_of_tables()) {
    throw InputError(
        where,
        fmt::format("unknown table '{}'; a scenario has [[kernel]] and [[fault]]", key.str()));
  }
  if (!settings.values.emplace(lower_case(key.str()), value_of(node, where)).second) {
    throw InputError(where,
                     fmt::format("'{}' is given twice, in different letter case", key.str()));
  }
}

/// `[kernel]` is taken as the one `[[kernel]]`.
void add_tables(std::vector<Settings>& tables, const toml::node& node, const std::string& file) {
  const Location where{file, node.source().begin.line};
  if (node.is_array_of_tables()) {
    for (const toml::node& element : *node.as_array()) add_tables(tables, element, file);
  } else if (const toml::table* table = node.as_table()) {
    Settings& settings = tables.emplace_back(Settings{.where = where});
    for (const auto& [key, value] : *table) add_key(settings, key, value);
  } else {
    throw InputError(
        where,
        R"(write a table here: [[kernel]] or [[fault]] on a line of its own, then its keys)");
  }
}

std::optional<Value> toml_value(std::string_view text, const Location& where) {
  try {
    const toml::table table = toml::parse(fmt::format("value = {}", text));
    return value_of(*table.get("value"), where);
  } catch (const toml::parse_error&) {
    return std::nullopt;
  }
}

/// In the fewest digits that read back the same, where toml++ would write 17.
std::string real_to_toml(double real) {
  const std::string text = fmt::format("{}", real);
  return text.find_first_not_of("-0123456789") == text.npos ? text + ".0" : text;
}

std::string scalar_to_toml(const Scalar& item) {
  if (const auto* real = std::get_if<double>(&item)) return real_to_toml(*real);
  std::ostringstream text;
  std::visit(
      [&](const auto& value) {
        text << toml::toml_formatter(toml::value(value), toml::format_flags::allow_unicode_strings);
      },
      item);
  return text.str();
}

std::string table_to_toml(const Settings& settings) {
  std::string text;
  for (const auto& [key, value] : settings.values) {
    const std::vector<std::string> items = transformed(value.items, scalar_to_toml);
    const bool is_bare =
        !key.empty() && key.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == key.npos;
    const std::string line =
        fmt::format("{} = {}\n", is_bare ? key : scalar_to_toml(key),
                    value.is_list ? "[" + join(items, ", ") + "]" : items.at(0));
    text.insert(key == "name" ? 0 : text.size(), line);
  }
  return text;
}

/// The most dots between two commas, outside strings and the comment.
int longest_dotted_key(std::string_view line) {
  int longest = 0;
  int dots = 0;
  char quote = 0;
  for (std::size_t i = 0; i < line.size() && (quote != 0 || line[i] != '#'); ++i) {
    if (quote == '"' && line[i] == '\\')
      ++i;
    else if (quote != 0)
      quote = line[i] == quote ? '\0' : quote;
    else if (line[i] == '"' || line[i] == '\'')
      quote = line[i];
    else if (line[i] == ',')
      dots = 0;
    else if (line[i] == '.')
      longest = std::max(longest, ++dots);
  }
  return longest;
}

/// toml++ limits the nesting of values, but recurses without limit on dotted keys.
void refuse_deep_keys(std::string_view toml, const std::string& file) {
  std::size_t number = 0;
  for (const std::string_view line : lines_of(toml)) {
    ++number;
    if (longest_dotted_key(line) <= limits::nesting) continue;
    throw InputError({file, number},
                     fmt::format("nests deeper than the limit of {}", limits::nesting));
  }
}

}  // namespace

Document parse_document(std::string_view toml, const std::string& file) {
  refuse_deep_keys(toml, file);
  toml::table root;
  try {
    root = toml::parse(toml);
  } catch (const toml::parse_error& error) {
    throw InputError({file, error.source().begin.line},
                     fmt::format("not valid TOML: {}", error.description()));
  }
  Document document{.top = {.where = {file}}};
  for (const auto& [key, node] : root) {
    const std::string name = lower_case(key.str());
    if (name == "kernel" || name == "fault") {
      add_tables(name == "kernel" ? document.kernels : document.faults, node, file);
    } else {
      add_key(document.top, key, node);
    }
  }
  std::ranges::stable_sort(document.kernels, {},
                           [](const Settings& table) { return table.where.line; });
  return document;
}

Value parse_value(std::string_view text, const Location& where) {
  if (auto value = toml_value(text, where)) return *value;
  const bool has_brackets = text.starts_with('[') && text.ends_with(']');
  if (has_brackets) text = text.substr(1, text.size() - 2);
  Value value{.where = where};
  std::vector<std::string> words;
  for (const std::string_view piece : split(text, ',')) {
    // A comma within brackets, as in the hosts n[1,5], parts no items.
    const bool is_open = !words.empty() && std::ranges::count(words.back(), '[') >
                                               std::ranges::count(words.back(), ']');
    (is_open ? words.back() += ',' : words.emplace_back()) += piece;
  }
  for (const std::string& word : words) {
    const auto item = toml_value(word, where);
    value.items.push_back(item && !item->is_list ? item->items.front() : Scalar(word));
  }
  value.is_list = has_brackets || value.items.size() > 1;
  return value;
}

std::string to_toml(const Document& document) {
  std::string text = table_to_toml(document.top);
  for (const Settings& fault : document.faults) text += "\n[[fault]]\n" + table_to_toml(fault);
  for (const Settings& kernel : document.kernels) text += "\n[[kernel]]\n" + table_to_toml(kernel);
  return text;
}

}  // namespace mpitwin::scenario
