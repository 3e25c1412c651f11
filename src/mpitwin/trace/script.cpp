// The file holds the largest size and the place of the communicators; for each rank, where it
// begins and whether it names completions; the steps; and the communicators' places and members.
#include "mpitwin/trace/script.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <utility>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/index.hpp"
#include "mpitwin/base/this_process.hpp"
#include "mpitwin/trace/recorder/log.h"

namespace mpitwin::trace {
namespace {

constexpr std::size_t word_bytes = sizeof(std::uint64_t);
static_assert(number_of_calls <= 256, "a step holds its call in one byte");

std::string temporary_directory() {
  const std::string chosen = environment_value("TMPDIR");
  return chosen.empty() ? "/tmp" : chosen;
}

[[noreturn]] void fail_to_keep_script() {
  throw RunError(fmt::format("cannot keep the trace's steps in {}: {}; set TMPDIR",
                             temporary_directory(), std::strerror(errno)));
}

}  // namespace

std::string describe(const Step& step) {
  return fmt::format("{}, event {}", call_kinds[step.call].name, step.event);
}

ScriptWriter::ScriptWriter(int ranks) : flushed_(word_bytes * (3 + 2 * at(ranks))) {
  std::string name = temporary_directory() + "/mpitwin-XXXXXX";
  file_ = mkostemp(name.data(), O_CLOEXEC);
  if (file_ < 0) fail_to_keep_script();
  unlink(name.c_str());
  heading_ = {0, 0, flushed_};
}

ScriptWriter::~ScriptWriter() { close(file_); }

std::string ScriptWriter::path() const { return fmt::format("/proc/{}/fd/{}", getpid(), file_); }

void ScriptWriter::write_at(Place place, const void* data, std::size_t size) const {
  errno = ENOSPC;  // a short write sets none
  if (pwrite(file_, data, size, static_cast<off_t>(place)) != static_cast<ssize_t>(size))
    fail_to_keep_script();
}

void ScriptWriter::flush() {
  write_at(flushed_, buffer_.data(), buffer_.size());
  flushed_ += buffer_.size();
  buffer_.clear();
}

void ScriptWriter::append(const void* data, std::size_t size) {
  if (buffer_.size() > 256 * KiB) flush();
  if (size > 0) buffer_.append(static_cast<const char*>(data), size);
}

ScriptWriter::Place ScriptWriter::add(Step step, const Words& words) {
  const Place place = flushed_ + buffer_.size();
  step.words = words.size() & 0x7fff'ffff;
  append(&step, sizeof step);
  append(words.data(), word_bytes * words.size());
  return place;
}

void ScriptWriter::replace(Place place, const Step& step) {
  if (place < flushed_) return write_at(place, &step, sizeof step);
  std::memcpy(&buffer_[place - flushed_], &step, sizeof step);
}

void ScriptWriter::end_rank(bool names_completions) {
  heading_.insert(heading_.end(), {names_completions ? 1U : 0U, flushed_ + buffer_.size()});
}

void ScriptWriter::finish(const std::vector<std::vector<int>>& communicators, Bytes largest) {
  heading_[0] = largest;
  heading_[1] = heading_.back();
  Words places{heading_[1] + word_bytes * (communicators.size() + 1)};
  for (const std::vector<int>& members : communicators)
    places.push_back(places.back() + sizeof(int) * members.size());
  append(places.data(), word_bytes * places.size());
  for (const std::vector<int>& members : communicators)
    append(members.data(), sizeof(int) * members.size());
  flush();
  write_at(0, heading_.data(), word_bytes * heading_.size());
}

ScriptReader::ScriptReader(std::string path, int rank) : path_(std::move(path)) {
  std::array<std::uint64_t, 3> words{};
  read_at(0, words.data(), sizeof words);
  largest_ = words[0];
  communicators_ = words[1];
  read_at(word_bytes * (2 + 2 * at(rank)), words.data(), sizeof words);
  next_ = words[0];
  names_completions_ = words[1] != 0;
  end_ = words[2];
}

void ScriptReader::read_at(std::uint64_t place, void* data, std::size_t size) const {
  const int file = open(path_.c_str(), O_RDONLY | O_CLOEXEC);
  const ssize_t read = pread(file, data, size, static_cast<off_t>(place));
  close(file);
  if (read != static_cast<ssize_t>(size)) throw RunError("cannot read the trace's steps");
}

std::vector<int> ScriptReader::members_of(int communicator) const {
  std::array<std::uint64_t, 2> places{};
  read_at(communicators_ + word_bytes * at(communicator), places.data(), sizeof places);
  std::vector<int> members((places[1] - places[0]) / sizeof(int));
  read_at(places[0], members.data(), places[1] - places[0]);
  return members;
}

void ScriptReader::take(void* data, std::size_t size) {
  if (size == 0) return;
  if (taken_ + size > buffer_.size()) {
    buffer_.resize(std::max(size, std::min<std::size_t>(16 * KiB, end_ - next_)));
    read_at(next_, buffer_.data(), buffer_.size());
    taken_ = 0;
  }
  std::memcpy(data, &buffer_[taken_], size);
  taken_ += size;
  next_ += size;
}

bool ScriptReader::next(Step& step, Words& words) {
  if (next_ == end_) return false;
  place_ = next_;
  take(&step, sizeof step);
  words.resize(step.words);
  take(words.data(), word_bytes * words.size());
  return true;
}

}  // namespace mpitwin::trace
