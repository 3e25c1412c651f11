#include "mpitwin/results/stream.hpp"

#include <gmock/gmock.h>

#include "mpitwin/base/text.hpp"

namespace mpitwin::results::stream {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// The texts of the events in `output`, without the job's other lines.
std::vector<std::string> events_in(const std::string& output) {
  Reader reader;
  std::vector<std::string> texts;
  for (const std::string_view line : lines_of(output)) {
    const auto event = reader.decode(line);
    if (event && event->kind != Kind::other) texts.push_back(event->text);
  }
  return texts;
}

std::string every_byte(int times) {
  std::string text;
  for (int i = 0; i < 256 * times; ++i) text += static_cast<char>(i);
  return text;
}

TEST(Stream, SurvivesACutAnywhereWithTagsAndWarningsBetweenThePieces) {
  Writer writer;
  const std::string part = every_byte(12);
  std::string sent = writer.encode(Kind::part, part);
  sent += writer.encode(Kind::done, "");
  for (const std::size_t piece : {1024U, 4096U}) {
    for (const char* between : {"[1,0]<stdout>:", "\n0: ", "[17.5] UCX  WARN  no device\r\n0: "}) {
      for (std::size_t first = 0; first < 500; ++first) {
        std::string heard = sent.substr(0, first);
        for (std::size_t start = first; start < sent.size(); start += piece)
          heard += between + sent.substr(start, piece);
        ASSERT_THAT(events_in(heard), ElementsAre(part, "")) << piece << between << first;
      }
    }
  }
}

TEST(Stream, ATextOfAnyLengthArrives) {
  for (std::size_t length = 0; length < 400; ++length) {
    const std::string text(length, 'x');
    ASSERT_THAT(events_in(Writer().encode(Kind::phase, text)), ElementsAre(text));
  }
}

TEST(Stream, ALossIsReportedAndCostsOnlyItsOwnEvent) {
  Writer writer;
  std::string heard = writer.encode(Kind::part, every_byte(1));
  heard.erase(0, heard.size() / 2);
  heard += writer.encode(Kind::phase, "next");
  EXPECT_THAT(events_in(heard), ElementsAre(HasSubstr("the launcher lost"), "next"));
}

TEST(Stream, OnlyTheFirstOfSeveralWritersCounts) {
  Writer other(2);
  std::string heard = Writer(1).encode(Kind::failed, "mine");
  for (const char* text : {"theirs", "theirs too"}) heard += other.encode(Kind::failed, text);
  EXPECT_THAT(events_in(heard), ElementsAre("mine"));
}

TEST(Stream, OtherLinesPassThrough) {
  const Event event = Reader().decode("Segmentation fault").value_or(Event{Kind::done});
  EXPECT_EQ(event.kind, Kind::other);
  EXPECT_EQ(event.text, "Segmentation fault");
}

}  // namespace
}  // namespace mpitwin::results::stream
