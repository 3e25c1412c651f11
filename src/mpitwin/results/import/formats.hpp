#pragma once

#include <string_view>

#include "mpitwin/results/import/reading.hpp"

/// Each format's reader, and how the format is recognised.
namespace mpitwin::importers {

/// Of a tool's table, and of a title or label in characters: each row repeats their cost.
inline constexpr std::size_t most_columns = 128;
inline constexpr std::size_t longest_name = 200;

// These start each run with a line of their own, given here by its `keywords_of`. That line is the
// first of the section to read.
bool starts_osu(std::string_view keywords);
void read_osu(Reading& reading, const Section& section);
bool starts_imb(std::string_view keywords);
/// A benchmark's title, under which the banner of its launch still holds.
bool continues_imb(std::string_view keywords);
void read_imb(Reading& reading, const Section& section);
bool starts_netgauge(std::string_view keywords);
void read_netgauge(Reading& reading, const Section& section);
bool starts_nccl(std::string_view keywords);
void read_nccl(Reading& reading, const Section& section);
bool starts_perftest(std::string_view keywords);
void read_perftest(Reading& reading, const Section& section);
bool starts_gpcnet(std::string_view keywords);
void read_gpcnet(Reading& reading, const Section& section);

// These are told by their rows, and read the whole file.
bool is_simgrid_row(const Line& line);
void read_simgrid(Reading& reading, const Section& section);
bool holds_netpipe_console(const Sheet& sheet);
bool holds_netpipe(const Sheet& sheet);
void read_netpipe(Reading& reading, const Section& section);
void read_table(Reading& reading, const Section& section);

/// mpitwin's name for a collective as another tool writes it; empty if `keywords` name none.
std::string collective_named(std::string_view keywords);
/// `keywords` as one identifier: "mpi_get_latency".
std::string identifier_of(std::string_view keywords);
/// The label of a stated `value`, after `prefix`; empty for the tool's default, `usual`.
std::string label_unless(std::string_view usual, std::string_view value,
                         std::string_view prefix = "");
/// The keywords of each column of `heading`, whose names end in the words `endings`.
std::vector<std::string> columns_ending_in(std::string_view heading,
                                           std::initializer_list<std::string_view> endings);
/// Of a type such as "float", "int64" or "MPI_CHAR".
std::optional<Bytes> bytes_of_type(std::string_view name);

}  // namespace mpitwin::importers
