#pragma once

#include <string_view>

#include "mpitwin/results/import/reading.hpp"

/// Each format's reader, and how the format is recognised.
namespace mpitwin::importers {

// These start each run with a line of their own, given here by its `keywords_of`. That line is the
// first of the section to read.
bool starts_osu(std::string_view keywords);
void read_osu(Reading& reading, const Section& section);
bool starts_imb(std::string_view keywords);
void read_imb(Reading& reading, const Section& section);
bool starts_netgauge(std::string_view keywords);
void read_netgauge(Reading& reading, const Section& section);

// These are told by their rows, and read the whole file.
bool is_simgrid_row(const Line& line);
void read_simgrid(Reading& reading, const Section& section);
bool holds_netpipe(const Sheet& sheet);
void read_netpipe(Reading& reading, const Section& section);
void read_table(Reading& reading, const Section& section);

/// mpitwin's name for a collective as another tool writes it; empty if `keywords` name none.
std::string collective_named(std::string_view keywords);
/// `keywords` as one identifier: "mpi_get_latency".
std::string identifier_of(std::string_view keywords);

}  // namespace mpitwin::importers
