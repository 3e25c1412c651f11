#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mpitwin {

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
/// `text` without the bytes that are not UTF-8.
std::string only_utf8(std::string_view text);

/// The lines of `text` without their ends (LF, CRLF or CR). Element i is line i + 1.
std::vector<std::string_view> lines_of(std::string_view text);
/// The trimmed fields between `separator`s, empty ones included.
std::vector<std::string_view> split(std::string_view text, char separator);
/// The runs of characters between white space.
std::vector<std::string_view> words_of(std::string_view text);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

/// The finite number that is the whole of `text`, whatever the locale.
std::optional<double> parse_number(std::string_view text);
std::optional<std::int64_t> parse_integer(std::string_view text);

/// The candidate fewest edits away from `word`, for "did you mean"; empty if there is none.
std::string nearest(std::string_view word, const std::vector<std::string>& candidates);

/// `text` as one word that any launcher or shell passes unchanged, and back.
std::string percent_encode(std::string_view text);
std::string percent_decode(std::string_view text);

/// The texts that lie end to end in `bytes`, each followed by a NUL.
inline std::vector<std::string> nul_terminated_fields(const std::string& bytes) {
  std::vector<std::string> fields;
  for (std::size_t start = 0; start < bytes.size(); start += fields.back().size() + 1) {
    fields.emplace_back(&bytes[start]);
  }
  return fields;
}

/// A whole number from 1 to `most`.
std::optional<int> parse_count(std::string_view text, int most);

/// The trimmed texts around the first "=".
std::optional<std::pair<std::string, std::string>> parse_assignment(std::string_view text);

/// `words` as exec and spawn take them, ended by a null pointer.
std::vector<char*> as_argv(std::vector<std::string>& words);

}  // namespace mpitwin
