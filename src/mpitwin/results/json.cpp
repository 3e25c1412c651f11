#include "mpitwin/results/json.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <limits>
#include <nlohmann/json.hpp>
#include <set>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/files.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/results/catalogue.hpp"

namespace mpitwin::results {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Provenance, backend, mpitwin_version, mpi_library, started,
                                   command, hosts, settings)

namespace {

using Json = nlohmann::json;

constexpr const char* format_name = "mpitwin-result";
constexpr std::array<std::string_view, 3> note_kinds{"remark", "warning", "not_applicable"};

void require(bool condition, const char* fault) {
  if (!condition) throw std::invalid_argument(fault);
}

/// The library would silently wrap or truncate anything else.
template <class Whole>
Whole whole_number(const Json& json) {
  require(
      json.is_number_unsigned() && json.get<std::uint64_t>() <= std::numeric_limits<Whole>::max(),
      "a count or size is not a whole number in range");
  return json.get<Whole>();
}

const Json::array_t& array_at(const Json& object, const char* key) {
  return object.at(key).get_ref<const Json::array_t&>();
}

Json write_histogram(const stats::Histogram& histogram) {
  Json bins = Json::array();
  for (const auto& bin : histogram.bins()) bins.push_back({bin.index, bin.count, bin.sum});
  return {{"min", histogram.min()}, {"max", histogram.max()}, {"bins", std::move(bins)}};
}

stats::Histogram read_histogram(const Json& json) {
  std::vector<stats::Histogram::Bin> bins;
  for (const Json& bin : array_at(json, "bins")) {
    bins.push_back(
        {whole_number<int>(bin.at(0)), whole_number<std::uint64_t>(bin.at(1)), bin.at(2)});
  }
  require(!bins.empty(), "a histogram is empty");
  return {std::move(bins), json.at("min"), json.at("max")};
}

Json write_grounds(const Grounds& grounds) {
  Json json{{"basis", name_of(grounds.basis)}, {"reason", grounds.reason}};
  if (grounds.expected_error) json["expected_error"] = *grounds.expected_error;
  return json;
}

Grounds read_grounds(const Json& json) {
  constexpr std::array all{Basis::fitted, Basis::interpolated, Basis::extrapolated, Basis::assumed};
  const auto* const basis = std::ranges::find(all, json.at("basis").get<std::string>(), name_of);
  require(basis != all.end(), "a series has an unknown basis");
  Grounds grounds{*basis, json.at("reason")};
  if (json.contains("expected_error"))
    grounds.expected_error = json["expected_error"].get<double>();
  return grounds;
}

Json write_series(const Series& series) {
  const Key& key = series.key;
  Json json{{"kernel", key.kernel}, {"variant", key.variant},
            {"level", key.level},   {"ranks", key.ranks},
            {"bytes", key.bytes},   {"metric", key.metric},
            {"unit", series.unit},  {"averages_only", series.averages_only}};
  if (!series.loop.empty()) json["loop"] = series.loop;
  if (!series.algorithm.empty()) json["algorithm"] = series.algorithm;
  if (series.grounds) json["grounds"] = write_grounds(*series.grounds);
  for (const auto& launch : series.launches) json["launches"].push_back(write_histogram(launch));
  return json;
}

Series read_series(const Json& json) {
  Series series{.key = {json.at("kernel"), json.at("variant"), json.at("level"),
                        whole_number<int>(json.at("ranks")), whole_number<Bytes>(json.at("bytes")),
                        json.at("metric")},
                .unit = json.at("unit"),
                .averages_only = json.at("averages_only"),
                .loop = json.value("loop", ""),
                .algorithm = json.value("algorithm", "")};
  if (json.contains("grounds")) series.grounds = read_grounds(json["grounds"]);
  for (const Json& launch : array_at(json, "launches"))
    series.launches.push_back(read_histogram(launch));
  require(!series.launches.empty(), "a series has no launch");
  return series;
}

Json write_table(const Table& table) {
  return {{"kernel", table.kernel},
          {"name", table.name},
          {"launch", table.launch},
          {"numbers", table.numbers},
          {"texts", table.texts}};
}

Table read_table(const Json& json) {
  Table table{json.at("kernel"), json.at("name"), whole_number<int>(json.at("launch"))};
  json.at("texts").get_to(table.texts);
  for (const auto& [name, column] : json.at("numbers").get_ref<const Json::object_t&>()) {
    std::vector<double>& values = table.numbers[name];
    values.reserve(column.size());
    for (const Json& value : column.get_ref<const Json::array_t&>()) {
      values.push_back(value.is_null() ? std::numeric_limits<double>::quiet_NaN()
                                       : value.get<double>());
    }
  }
  const auto is_whole = [&table](const auto& column) {
    return column.second.size() == table.rows();
  };
  require(
      std::ranges::all_of(table.numbers, is_whole) && std::ranges::all_of(table.texts, is_whole),
      "a table's columns differ in length");
  return table;
}

Json write_note(const Note& note) {
  return {{"kind", note_kinds.at(static_cast<std::size_t>(note.kind))},
          {"kernel", note.kernel},
          {"text", note.text}};
}

Note read_note(const Json& json) {
  const auto* const kind = std::ranges::find(note_kinds, json.at("kind").get<std::string>());
  require(kind != note_kinds.end(), "a note is of an unknown kind");
  return {static_cast<Note::Kind>(kind - note_kinds.begin()), json.at("kernel"), json.at("text")};
}

bool was_imported_from(const Result& result, std::string_view format) {
  return std::ranges::any_of(result.provenance.settings, [format](const auto& setting) {
    return setting.first.starts_with("imported ") &&
           setting.second.find(format) != std::string::npos;
  });
}

bool is_noted_as_mean(const Result& result, const std::string& pattern) {
  const std::string remark = ": " + pattern + " is the average over ranks";
  return std::ranges::any_of(result.notes, [&remark](const Note& note) {
    return note.text.find(remark) != std::string::npos;
  });
}

/// Format 1 did not say whose loop timed an imported collective, and called OSU's mean over ranks
/// `completion_time`. The result's provenance and notes tell both.
void migrate_from_format_1(Result& result) {
  const bool has_imb = was_imported_from(result, "imb");
  if (!has_imb && !was_imported_from(result, "osu")) return;
  std::set<Key> keys;
  for (const Series& series : result.series) keys.insert(series.key);
  for (Series& series : result.series) {
    if (!results::is_collective(series.key) || !series.averages_only) continue;
    Key mean = series.key;
    mean.metric = metric::mean_rank_time;
    if (keys.contains(mean)) {
      series.loop = has_imb ? "imb" : "osu";
    } else if (is_noted_as_mean(result, mean.variant)) {
      series.key = mean;
      series.loop = "osu";
    }
  }
}

Result read_result(const Json& json, const std::string& file) {
  if (!json.is_object() || json.value("format", "") != format_name) {
    throw InputError({file}, "is JSON, but not an mpitwin result");
  }
  if (const int version = whole_number<int>(json.at("version")); version > format_version) {
    throw InputError({file}, fmt::format("has format version {}, and this release reads up to {}; "
                                         "open it with a newer mpitwin",
                                         version, format_version));
  }
  Result result{json.at("failure"), json.at("provenance"), json.at("scenario")};
  require(json.at("status") == (result.is_complete() ? "complete" : "partial"),
          "its status contradicts its failure");
  for (const Json& series : array_at(json, "series")) result.series.push_back(read_series(series));
  for (const Json& table : array_at(json, "tables")) result.tables.push_back(read_table(table));
  for (const Json& note : array_at(json, "notes")) result.notes.push_back(read_note(note));
  if (json.at("version") == 1) migrate_from_format_1(result);
  return result;
}

/// Drops the "[json.exception.parse_error.101]" in front.
std::string_view reason_of(const Json::exception& error) {
  const std::string_view what = error.what();
  return trim(what.substr(what.find(']') + 1, 200));
}

}  // namespace

std::string to_json(const Result& result) {
  Json json{{"format", format_name},
            {"version", format_version},
            {"status", result.is_complete() ? "complete" : "partial"},
            {"failure", result.failure},
            {"provenance", result.provenance},
            {"scenario", result.scenario},
            {"series", Json::array()},
            {"tables", Json::array()},
            {"notes", Json::array()}};
  for (const Series& series : result.series) json["series"].push_back(write_series(series));
  for (const Table& table : result.tables) json["tables"].push_back(write_table(table));
  for (const Note& note : result.notes) json["notes"].push_back(write_note(note));
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Result from_json(std::string_view text, const std::string& file) {
  try {
    return read_result(Json::parse(text), file);
  } catch (const Json::parse_error& error) {
    if (!trim(text).starts_with('{')) throw InputError({file}, "is not an mpitwin result");
    throw InputError({file}, fmt::format("is cut off or corrupt: {}", reason_of(error)));
  } catch (const Json::exception& error) {
    throw InputError({file}, fmt::format("is a corrupt result: {}", reason_of(error)));
  } catch (const std::invalid_argument& error) {
    throw InputError({file}, fmt::format("is a corrupt result: {}", error.what()));
  }
}

void save(const Result& result, const std::string& path) {
  write_file(path, to_json(result) + '\n');
}

Result load(const std::string& path) { return from_json(read_file(path), path); }

std::string partial_path(const std::string& path) {
  if (!std::filesystem::is_regular_file(path)) return path;
  return std::filesystem::path(path).replace_extension(".partial.json");
}

}  // namespace mpitwin::results
