#include "mpitwin/analysis/diagnose/survey/survey.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "mpitwin/analysis/diagnose/survey/packed_round.hpp"
#include "mpitwin/base/error.hpp"
#include "mpitwin/base/limits.hpp"
#include "mpitwin/results/catalogue.hpp"

namespace mpitwin::diagnose {
namespace {

using results::Table;

void require_sound(bool condition, std::string_view table) {
  if (condition) return;
  throw InputError(
      fmt::format("the result's {} table '{}' is corrupt", kernel_name::pair_latency, table));
}

Table table_of(std::string name, const std::vector<std::string>& numbers,
               const std::vector<std::string>& texts = {}) {
  Table table{.kernel = kernel_name::pair_latency, .name = std::move(name)};
  for (const std::string& column : numbers) table.numbers[column];
  for (const std::string& column : texts) table.texts[column];
  return table;
}

void add_row(Table& table, const std::map<std::string, double>& numbers) {
  for (const auto& [column, value] : numbers) table.numbers.at(column).push_back(value);
}

/// A cell that must be a whole number in [least, end).
int index_at(const Table& table, const std::string& column, std::size_t row, int least, int end) {
  const double value = table.number_column(column)[row];
  require_sound(value >= least && value < end && value == std::floor(value), table.name);
  return static_cast<int>(value);
}

double amount_at(const Table& table, const std::string& column, std::size_t row) {
  const double value = table.number_column(column)[row];
  require_sound(value >= 0 && value < 1e15, table.name);
  return value;
}

/// A clock too coarse for a message reads zero, and no ratio can be taken of that.
float duration_at(const Table& table, const std::string& column, std::size_t row) {
  return static_cast<float>(std::max(amount_at(table, column, row), 1e-9));
}

Meeting meeting_at(const Table& table, std::size_t row, int end) {
  const Meeting pair{index_at(table, "first", row, 0, end), index_at(table, "second", row, 0, end)};
  require_sound(pair.first != pair.second, table.name);
  return pair;
}

Table write_hosts(const Survey& survey) {
  Table table = table_of("hosts", {"rank"}, {"host"});
  for (int rank = 0; rank < count_of(survey.host_of_rank); ++rank) {
    table.numbers["rank"].push_back(rank);
    table.texts["host"].push_back(survey.hosts[at(survey.host_of_rank[at(rank)])]);
  }
  return table;
}

void read_hosts(const Table& table, Survey& survey) {
  std::map<std::string, int> known;
  for (const std::string& name : table.text_column("host")) {
    const auto [host, is_new] = known.emplace(name, count_of(survey.hosts));
    if (is_new) survey.hosts.push_back(name);
    survey.host_of_rank.push_back(host->second);
  }
  require_sound(!survey.hosts.empty(), table.name);
  survey.launch = table.launch;
}

Table write_sizes(const Survey& survey) {
  Table table = table_of("sizes", {"bytes"}, {"transport"});
  table.numbers["bytes"].assign(survey.sizes.begin(), survey.sizes.end());
  table.texts["transport"].assign(survey.sizes.size(), survey.transport);
  return table;
}

void read_sizes(const Table& table, Survey& survey) {
  require_sound(table.rows() > 0, table.name);
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const int least = survey.sizes.empty() ? 0 : static_cast<int>(survey.sizes.back()) + 1;
    survey.sizes.push_back(at(index_at(table, "bytes", row, least, limits::message_bytes + 1)));
  }
  survey.transport = table.text_column("transport").front();
}

Table write_matrix(const Survey& survey) {
  Table table = table_of("matrix", {}, {"ranks", "median", "tail"});
  for (const Round& round : survey.rounds) {
    PackedRound packed = pack(round);
    table.texts["ranks"].push_back(std::move(packed.ranks));
    table.texts["median"].push_back(std::move(packed.medians));
    table.texts["tail"].push_back(std::move(packed.tails));
  }
  return table;
}

void read_matrix(const Table& table, Survey& survey) {
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const PackedRound packed{table.text_column("ranks")[row], table.text_column("median")[row],
                             table.text_column("tail")[row]};
    std::optional<Round> round = unpack(packed, survey.sizes.size(), count_of(survey.host_of_rank));
    require_sound(round.has_value(), table.name);
    survey.rounds.push_back(std::move(*round));
  }
}

Table write_hierarchy(const Survey& survey) {
  Table table = table_of(
      "hierarchy",
      {"parent", "depth", "latency", "byte_time", "backbone_latency", "backbone_byte_time"},
      {"name"});
  if (!survey.fabric) return table;
  for (const Element& element : survey.fabric->elements) {
    table.texts["name"].push_back(element.name);
    add_row(table, {{"parent", element.parent},
                    {"depth", element.depth},
                    {"latency", element.uplink.latency},
                    {"byte_time", element.uplink.byte_time},
                    {"backbone_latency", element.backbone.latency},
                    {"backbone_byte_time", element.backbone.byte_time}});
  }
  return table;
}

void read_hierarchy(const Table& table, Survey& survey) {
  if (table.rows() == 0) return;
  Fabric fabric{.hosts = count_of(survey.hosts)};
  const int size = static_cast<int>(table.rows());
  require_sound(size > fabric.hosts, table.name);
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const int id = static_cast<int>(row);
    const int parent = id == fabric.root() ? none
                                           : index_at(table, "parent", row, fabric.root(),
                                                      fabric.is_host(id) ? size : id);
    fabric.elements.push_back(
        {table.text_column("name")[row],
         parent,
         index_at(table, "depth", row, 0, limits::hosts),
         {amount_at(table, "latency", row), amount_at(table, "byte_time", row)},
         {amount_at(table, "backbone_latency", row), amount_at(table, "backbone_byte_time", row)}});
  }
  survey.fabric = std::move(fabric);
}

Table write_solos(const Survey& survey) {
  Table table = table_of("alone", {"first", "second", "links", "bytes", "median", "tail"});
  for (const auto& [hosts, timings] : survey.solos) {
    const bool is_tree = !survey.fabric || !survey.fabric->links_between;
    const int links = is_tree ? 0 : survey.fabric->links_between(hosts.first, hosts.second);
    for (std::size_t size = 0; size < timings.size(); ++size) {
      add_row(table, {{"first", hosts.first},
                      {"second", hosts.second},
                      {"links", links},
                      {"bytes", survey.sizes[size]},
                      {"median", timings[size].median},
                      {"tail", timings[size].tail}});
    }
  }
  return table;
}

void read_solos(const Table& table, Survey& survey) {
  require_sound(table.rows() % survey.sizes.size() == 0, table.name);
  std::map<Meeting, int> links;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const Meeting hosts = meeting_at(table, row, count_of(survey.hosts));
    require_sound(hosts.first < hosts.second, table.name);
    if (row % survey.sizes.size() == 0) survey.solos.push_back({hosts});
    survey.solos.back().timings.push_back(
        {duration_at(table, "median", row), duration_at(table, "tail", row)});
    if (const int count = index_at(table, "links", row, 0, limits::hosts)) links[hosts] = count;
  }
  if (links.empty() || !survey.fabric) return;
  survey.fabric->links_between = [links](int a, int b) {
    const auto found = links.find({std::min(a, b), std::max(a, b)});
    return found == links.end() ? 0 : found->second;
  };
}

Table write_load_tests(const Survey& survey) {
  Table table = table_of("load", {"test", "first", "second", "time"});
  for (std::size_t i = 0; i < survey.load_tests.size(); ++i) {
    const LoadTest& test = survey.load_tests[i];
    for (const auto [first, second] : test.flows) {
      add_row(table, {{"test", i}, {"first", first}, {"second", second}, {"time", test.time}});
    }
  }
  return table;
}

void read_load_tests(const Table& table, Survey& survey) {
  std::vector<LoadTest>& tests = survey.load_tests;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const int test = index_at(table, "test", row, 0, count_of(tests) + 1);
    if (test == count_of(tests)) tests.push_back({.time = duration_at(table, "time", row)});
    tests[at(test)].flows.push_back(meeting_at(table, row, count_of(survey.hosts)));
  }
}

Table write_bit_errors(const Survey& survey) {
  Table table = table_of("bit_errors", {"first", "second", "bits"});
  for (const auto& [ranks, bits] : survey.bit_errors) {
    add_row(table, {{"first", ranks.first}, {"second", ranks.second}, {"bits", bits}});
  }
  return table;
}

void read_bit_errors(const Table& table, Survey& survey) {
  for (std::size_t row = 0; row < table.rows(); ++row) {
    survey.bit_errors.push_back({meeting_at(table, row, count_of(survey.host_of_rank)),
                                 static_cast<std::uint64_t>(amount_at(table, "bits", row))});
  }
}

struct StoredPart {
  const char* name;
  Table (*write)(const Survey&);
  void (*read)(const Table&, Survey&);
};

/// Each is read with the help of those before it.
constexpr std::array<StoredPart, 7> stored_parts{
    {{"hosts", write_hosts, read_hosts},
     {"sizes", write_sizes, read_sizes},
     {"matrix", write_matrix, read_matrix},
     {"hierarchy", write_hierarchy, read_hierarchy},
     {"alone", write_solos, read_solos},
     {"load", write_load_tests, read_load_tests},
     {"bit_errors", write_bit_errors, read_bit_errors}}};

}  // namespace

std::vector<Table> to_tables(const Survey& survey) {
  std::vector<Table> tables;
  tables.reserve(stored_parts.size());
  for (const StoredPart& part : stored_parts) tables.push_back(part.write(survey));
  return tables;
}

std::vector<Survey> surveys_in(const results::Result& result) {
  // A run that failed may have been cut off before a survey's last table.
  std::vector<Survey> surveys(
      result.tables_named(kernel_name::pair_latency, stored_parts.back().name).size());
  for (const StoredPart& part : stored_parts) {
    const auto tables = result.tables_named(kernel_name::pair_latency, part.name);
    require_sound(tables.size() >= surveys.size(), part.name);
    for (std::size_t i = 0; i < surveys.size(); ++i) part.read(*tables[i], surveys[i]);
  }
  return surveys;
}

}  // namespace mpitwin::diagnose
