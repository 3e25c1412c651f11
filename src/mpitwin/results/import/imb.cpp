#include <fmt/core.h>

#include <algorithm>

#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/results/import/formats.hpp"

namespace mpitwin::importers {
namespace {

/// Where a table of the Intel MPI Benchmarks keeps what.
struct ImbColumns {
  std::optional<std::size_t> bytes;
  std::optional<std::size_t> time;
  std::optional<std::size_t> mean_of_ranks;
  std::optional<std::size_t> rate;
  std::optional<std::size_t> defects;
  std::optional<std::size_t> group;
  std::size_t width = 0;
};

ImbColumns imb_columns(const Line& heading) {
  std::vector<std::string> names;
  for (const std::string_view cell : heading.cells) {
    if (std::string name = keywords_of(cell); name != " ") names.push_back(std::move(name));
  }
  const auto find = [&names](std::initializer_list<std::string_view> wanted) {
    std::optional<std::size_t> column;
    for (const std::string_view name : wanted) {
      const auto found = std::ranges::find(names, name);
      if (!column && found != names.end()) column = found - names.begin();
    }
    return column;
  };
  return {.bytes = find({" bytes "}),
          .time = find({" t max usec ", " t usec ", " t ovrl usec "}),
          .mean_of_ranks = find({" t avg usec "}),
          .rate = find({" mbytes sec "}),
          .defects = find({" defects "}),
          .group = find({" group "}),
          .width = names.size()};
}

void read_imb_row(Reading& reading, const Line& line, const ImbColumns& columns, results::Key key) {
  if (columns.defects && reading.sheet().number(line, *columns.defects) != 0.0)
    return reading.leave_out(line, "its payload had defects");
  const Bytes bytes = columns.bytes ? reading.size_at(line, *columns.bytes) : 0;
  if (columns.time) {
    reading.add_average(key, bytes, reading.value_at(line, *columns.time, 1e-6));
  } else if (columns.rate) {
    reading.add_average(key, bytes, reading.value_at(line, *columns.rate, 1e6), "B/s");
  }
  if (results::is_collective(key) && columns.mean_of_ranks) {
    key.metric = metric::mean_rank_time;
    reading.add_average(key, bytes, reading.value_at(line, *columns.mean_of_ranks, 1e-6));
  }
}

/// One launch of IMB: its banner, then a title and a table for each benchmark.
class ImbReader {
 public:
  ImbReader(Reading& reading, const Section& section) : reading_(reading), section_(section) {}

  void read() {
    for (std::size_t index = section_.begin; index < section_.end; ++index) {
      const Line line = reading_.sheet().line(index);
      const std::string keywords = keywords_of(line.text);
      if (continues_imb(keywords)) {
        benchmark_ = {.name = keywords.substr(std::string_view(" benchmarking").size())};
      } else if (benchmark_.name.empty()) {
        read_banner(keywords);
      } else if (keywords.starts_with(" processes ")) {
        benchmark_.ranks = count_after(keywords, "processes");
        benchmark_.key.reset();
      } else if (const auto each = count_after(keywords, "groups of")) {
        benchmark_.ranks = each;
        benchmark_.groups = parse_count(words_of(keywords).front(), limits::ranks);
      } else if (keywords.starts_with(" mode ")) {
        benchmark_.mode = keywords.substr(6, longest_name);
        benchmark_.key.reset();
      } else if (mentions(keywords, "repetitions") && !is_quantity(line.cells.front())) {
        begin_table(line);
      } else if (mentions(keywords, "mpi finalize")) {
        benchmark_ = {};
      } else if (benchmark_.key && reading_.is_row(line)) {
        read_imb_row(reading_, line, benchmark_.columns, *benchmark_.key);
      }
    }
  }

 private:
  void read_banner(const std::string& keywords) {
    const auto value_after = [&](std::string_view start) { return keywords.substr(start.size()); };
    if (keywords.starts_with(" mpi datatype for reductions ")) {
      reduced_type_ = label_unless("mpi_float", value_after(" mpi datatype for reductions"));
    } else if (keywords.starts_with(" mpi datatype ")) {
      type_ = label_unless("mpi_byte", value_after(" mpi datatype"));
    } else if (mentions(keywords, "lengths were user defined")) {
      sizes_ = Layout::Sizes::any;
    } else if (mentions(keywords, "imb") && !starts_imb(keywords)) {
      // The calling sequence.
      for (const char* const option : {"off cache", "root shift", "imb barrier", "sync"}) {
        stated_[option] = setting_of(keywords, option);
      }
      for (const std::string memory : {"device", "shared"}) {
        if (mentions(keywords, "mem alloc type " + memory)) memory_ = memory;
      }
    }
  }

  static std::string setting_of(const std::string& keywords, const std::string& option) {
    const std::size_t start = keywords.find(' ' + option + ' ');
    if (start == std::string::npos) return {};
    const std::size_t end = keywords.find(' ', start + option.size() + 2);
    return label_unless("", keywords.substr(start, end - start));
  }

  void begin_table(const Line& heading) {
    if (benchmark_.key) {
      benchmark_ = {};
      return reading_.leave_out(heading, "it heads a table without a title");
    }
    const ImbColumns& columns = benchmark_.columns = imb_columns(heading);
    Layout layout{.numbers = {columns.bytes.value_or(0)},
                  .width = columns.width,
                  .is_console = true,
                  .sizes = columns.group   ? Layout::Sizes::any
                           : columns.bytes ? sizes_
                                           : Layout::Sizes::none,
                  .loop = "imb"};
    for (std::size_t column = 0; column < columns.width; ++column) layout.numbers.push_back(column);
    reading_.begin_run(heading.index, std::move(layout), stated_);
    const bool reduces = benchmark_.name.find("reduce") != std::string::npos;
    if (const auto& type = reduces ? reduced_type_ : type_) reading_.state("datatype", *type);
    results::Key key = plain_key(reading_.sheet().where(heading));
    if (benchmark_.groups)
      key.variant =
          results::with_condition(key.variant, fmt::format("{}_groups", *benchmark_.groups));
    key.variant = results::with_condition(key.variant, memory_);
    benchmark_.key = std::move(key);
  }

  results::Key plain_key(const Location& where) {
    std::string name = benchmark_.name + benchmark_.mode;
    Job job = section_.job;
    // IMB starts with two of the job's ranks and doubles them, so the hosts are only those of all.
    if (job.ranks != benchmark_.ranks && job.hosts != 1) job.hosts.reset();
    job.ranks = benchmark_.ranks;
    if (name == " pingpong " || name == " pingping ") {
      if (job.ranks.value_or(2) <= 2) {
        return reading_.ping_pong(
            name == " pingpong " ? metric::one_way_time : metric::exchange_time, job);
      }
      reading_.note(
          fmt::format("IMB-P2P ran {} pairs at once, which is no lone ping-pong", *job.ranks / 2));
      name = " p2p" + name;
    }
    if (const std::string pattern = collective_named(name); !pattern.empty())
      return reading_.of_job(kernel_name::collective, pattern, metric::completion_time, job, where);
    return reading_.of_job("imb", identifier_of(name),
                           benchmark_.columns.time ? metric::time : metric::bandwidth, job, where);
  }

  Reading& reading_;
  const Section& section_;

  // From the banner.
  Stated stated_;
  std::optional<std::string> type_;
  std::optional<std::string> reduced_type_;
  std::string memory_;
  Layout::Sizes sizes_ = Layout::Sizes::rising;

  struct Benchmark {
    std::string name;
    std::string mode;
    std::optional<int> ranks;
    std::optional<int> groups;
    ImbColumns columns;
    std::optional<results::Key> key;
  } benchmark_;
};

}  // namespace

bool continues_imb(std::string_view keywords) {
  return keywords.starts_with(" benchmarking ") && keywords.size() <= longest_name &&
         words_of(keywords).size() <= 5;
}

bool starts_imb(std::string_view keywords) {
  return continues_imb(keywords) ||
         (keywords.starts_with(" intel r mpi benchmark") && keywords.ends_with(" part "));
}

void read_imb(Reading& reading, const Section& section) { ImbReader(reading, section).read(); }

}  // namespace mpitwin::importers
