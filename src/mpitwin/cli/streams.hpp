#pragma once

namespace mpitwin::cli {

/// After this call printing never ends the command, so that it still saves its results when the
/// reader of a pipe has gone or a log's disk is full.
void make_printing_harmless();

/// Flushes standard output. Throws InputError if any of it was lost, other than to a closed pipe.
void finish_printing();

}  // namespace mpitwin::cli
