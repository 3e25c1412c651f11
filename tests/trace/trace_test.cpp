#include "mpitwin/trace/trace.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <functional>

#include "mpitwin/trace/archive.hpp"
#include "mpitwin/trace/recorder/log.h"
#include "mpitwin/trace/script.hpp"
#include "support/files.hpp"

namespace mpitwin::trace {
namespace {

using test::contains;

/// Writes one rank's events by hand, a microsecond apart.
struct Pen {
  OTF2_EvtWriter* writer = nullptr;
  std::uint32_t rank = 0;
  OTF2_TimeStamp time = 0;

  template <class Write, class... Fields>
  void call(CallNumber number, Write write, Fields... fields) {
    OTF2_EvtWriter_Enter(writer, nullptr, time += 1000, number);
    write(writer, nullptr, time, fields...);
    OTF2_EvtWriter_Leave(writer, nullptr, time, number);
  }
  void collective(CallNumber number, std::uint32_t root, Bytes bytes) {
    call(number, OTF2_EvtWriter_MpiCollectiveEnd,
         static_cast<OTF2_CollectiveOp>(call_kinds[number].family), 0U, root, bytes, bytes);
  }
};

class HandWritten : public testing::Test {
 protected:
  std::string written(const std::function<void(Pen&)>& events, bool finalizes = true) {
    std::string directory = scratch_.path(std::to_string(++traces_));
    Archive archive(directory, "traces", "");
    for (std::uint32_t rank = 0; rank < 3; ++rank) {
      Pen pen{archive.begin_rank(), rank};
      archive.next_communicator({0, 1, 2}, OTF2_UNDEFINED_COMM);
      events(pen);
      if (finalizes) pen.call(call_Finalize, [](auto...) {});
      archive.end_rank("host", 0, pen.time);
    }
    archive.close();
    return directory;
  }
  static std::string refusal_of(const std::string& path) {
    return test::refusal([&] { const Trace trace(path); });
  }

  test::Scratch scratch_;
  int traces_ = 0;
};

TEST_F(HandWritten, CountsEachCollectiveOnceForItsCommunicator) {
  const Trace trace(written([](Pen& pen) {
    for (int i = 0; i < 5; ++i)
      pen.collective(call_Allreduce, OTF2_COLLECTIVE_ROOT_NONE, i < 3 ? 8 : 4096);
    pen.collective(call_Bcast, 2, 100);
    pen.collective(call_Reduce_scatter_block, OTF2_COLLECTIVE_ROOT_NONE, 16);
  }));
  using twin::Collective;
  EXPECT_EQ(trace.ranks(), 3);
  EXPECT_EQ(trace.collectives(), (std::vector<CollectiveUse>{{Collective::broadcast, 3, 100, 1},
                                                             {Collective::allreduce, 3, 8, 3},
                                                             {Collective::allreduce, 3, 4096, 2}}))
      << "no rule reaches a reduce-scatter of equal blocks";
}

TEST_F(HandWritten, AReceiveLearnsItsSenderHoweverLateItCompletes) {
  const Trace trace(written([](Pen& pen) {
    if (pen.rank == 0) pen.call(call_Irecv, OTF2_EvtWriter_MpiIrecvRequest, 1U);
    for (int i = 0; i < 10'000; ++i) pen.collective(call_Barrier, OTF2_COLLECTIVE_ROOT_NONE, 0);
    if (pen.rank == 0) pen.call(call_Wait, OTF2_EvtWriter_MpiIrecv, 2U, 0U, 7U, 64U, 1U);
    if (pen.rank == 2) pen.call(call_Send, OTF2_EvtWriter_MpiSend, 0U, 0U, 7U, 64U);
  }));
  ScriptReader reader(trace.script(), 0);
  Step step;
  Words words;
  ASSERT_TRUE(reader.next(step, words));
  EXPECT_EQ(std::tuple(step.peer, step.tag, step.bytes), std::tuple(2, 7, Bytes{64}));
  double computation = 0;
  while (reader.next(step, words)) computation += step.computation;
  EXPECT_NEAR(computation, 10'002e-6, 1e-9);
}

TEST_F(HandWritten, NamesTheRankAndEventOfAnInconsistency) {
  const auto refusal_with = [this](const std::function<void(Pen&)>& of_rank_one) {
    return refusal_of(written([&](Pen& pen) {
      pen.collective(call_Bcast, 0, 8);
      if (pen.rank == 1) of_rank_one(pen);
    }));
  };
  EXPECT_TRUE(contains(
      refusal_with([](Pen& pen) { pen.call(call_Send, OTF2_EvtWriter_MpiSend, 2U, 0U, 0U, 8U); }),
      "rank 1, event 6: MPI_Send sends a message of 8 B that rank 2 does not receive"));
  EXPECT_TRUE(contains(
      refusal_with([](Pen& pen) { pen.call(call_Recv, OTF2_EvtWriter_MpiRecv, 2U, 0U, 0U, 8U); }),
      "rank 1, event 5: MPI_Recv takes a message of 8 B that rank 2 does not send"));
  EXPECT_TRUE(contains(refusal_with([](Pen& pen) { pen.collective(call_Bcast, 0, 8); }),
                       "rank 1, event 5: MPI_Bcast is not called by rank 0"));
  EXPECT_TRUE(contains(
      refusal_with([](Pen& pen) { pen.call(call_Send, OTF2_EvtWriter_MpiSend, 3U, 0U, 0U, 8U); }),
      "rank 1, event 5: it names rank 3 of 3"));
  EXPECT_TRUE(contains(
      refusal_with([](Pen& pen) { pen.call(call_Send, OTF2_EvtWriter_MpiSend, 0U, 9U, 0U, 8U); }),
      "communicator 9 is not defined"));
  EXPECT_TRUE(contains(
      refusal_with([](Pen& pen) { pen.call(call_Wait, OTF2_EvtWriter_MpiIsendComplete, 4U); }),
      "rank 1, event 5: it completes request 4"));
  EXPECT_TRUE(contains(refusal_with([](Pen& pen) {
                         pen.call(call_Send, OTF2_EvtWriter_MpiSend, 0U, 0U, 0U, 4 * GiB);
                       }),
                       "limit is 2 GiB"));
  EXPECT_TRUE(
      contains(refusal_of(written([](Pen& pen) { pen.collective(call_Bcast, pen.rank / 2, 8); })),
               "rank 2, event 2: MPI_Bcast differs in kind, root or size"));
  EXPECT_TRUE(
      contains(refusal_of(written([](Pen& pen) { pen.collective(call_Bcast, 0, 8); }, false)),
               "rank 0, event 3: the trace ends before MPI_Finalize"));
}

TEST(StoredTrace, EveryFileThatIsCutShortOrMissingIsRefused) {
  namespace fs = std::filesystem;
  const test::Scratch scratch;
  for (const char* sample : {"trace_v1", "eztrace"}) {
    const std::string original = test::source_path(fmt::format("tests/samples/{}", sample));
    EXPECT_EQ(Trace(original).ranks(), 4);
    for (const auto& file : fs::recursive_directory_iterator(original)) {
      for (const std::uintmax_t tenths : {0U, 3U, 8U}) {
        if (!file.is_regular_file()) continue;
        fs::remove_all(scratch.path("cut"));
        fs::copy(original, scratch.path("cut"), fs::copy_options::recursive);
        fs::resize_file(scratch.path("cut") / fs::relative(file, original),
                        file.file_size() * tenths / 10);
        const std::string refusal = test::refusal([&] { const Trace trace(scratch.path("cut")); });
        EXPECT_NE(refusal, "(accepted)") << file;
        EXPECT_TRUE(file.path().extension() != ".evt" || contains(refusal, ", event ")) << refusal;
      }
    }
  }
  EXPECT_TRUE(
      contains(test::refusal([&] { const Trace trace(scratch.path("absent")); }), "no such trace"));
}

TEST(StoredTrace, AnAnchorThatStatesMorePropertiesThanItHoldsIsRefused) {
  const test::Scratch scratch;
  const std::string anchor = scratch.path("traces.otf2");
  std::filesystem::copy(test::source_path("tests/samples/trace_v1/traces.otf2"), anchor);
  constexpr int highest_byte_of_their_number = 79;
  std::fstream(anchor).seekp(highest_byte_of_their_number).put(0x70);
  EXPECT_TRUE(contains(test::refusal([&] { const Trace trace(anchor); }), "a damaged one"));
}

}  // namespace
}  // namespace mpitwin::trace
