#include "mpitwin/base/decorations.hpp"

#include <gtest/gtest.h>

#include "mpitwin/base/text.hpp"

namespace mpitwin {
namespace {

TEST(Decorations, EveryLaunchersPrefixComesOff) {
  const std::string printed = "# Title\n\n  indented: yes\n8   1.50\n";
  for (const std::string prefix : {"0: ",
                                   "  12: ",
                                   "P0 3: ",
                                   "[0] ",
                                   "[1,0]<stdout>:",
                                   "[prterun-n1-77@1,0]<stdout>: ",
                                   "[rank0]:",
                                   "x1c0s0b0n0.hsn.example 0: ",
                                   "cn-01: ",
                                   "10.0.0.7: ",
                                   "2025-03-04T10:11:10.123456789Z ",
                                   "[2025-03-04 10:11:10,301] ",
                                   "Mar 04 10:11:10 ",
                                   "10:11:10 ",
                                   "[   12.345678] ",
                                   "1741083070.123456 ",
                                   "\x1b[1;32m\x1b(B",
                                   "Tue Mar  4 10:11:10 2025[1,0]<stdout>: ",
                                   "2025-03-04T10:11:10+01:00 cn1: 0: ",
                                   "\x1b[34mcn1: \x1b[0m[10:11:10] "}) {
    std::string text;
    for (const std::string_view line : lines_of(printed))
      text.append(prefix).append(line) += "\r\n";
    // A tag has no space of its own in older versions, so one of the program's may go with it.
    const std::string expected =
        prefix.ends_with(':') ? "# Title\n\n indented: yes\n8   1.50\n" : printed;
    EXPECT_EQ(undecorate(text).text, expected) << prefix;
  }
}

TEST(Decorations, SoDoesATagWithinALine) {
  EXPECT_EQ(undecorate("[1,0]<stdout>:8  [1,0]<stdout>:1.50\n[1,0]<stdout>:16  1.60\n").text,
            "8  1.50\n16  1.60\n");
}

TEST(Decorations, WhatOnlyResemblesThemStays) {
  for (const std::string text : {
           "- topology: a\n  tree:\n    switches:\n      - switch: s\n        nodes: n[1-2]\n",
           ("Switch 8 \"S-1\"\n[1]\t\"H-1\"[1]\n[2] \"H-2\"[1]\n\nSwitch 8 \"S-2\"\n[1] "
            "\"H-3\"[1]\n"),
           "CA: a HCA-1:\n  0x1 1[ ]\nCA: b HCA-1:\n  0x2 1[ ]\n",
           "when\tbytes\tus\n2025-03-04T10:11:10\t8\t1.5\n2025-03-04T10:11:11\t8\t1.6\n",
           "  0:  1 bytes\n  1:  2 bytes\n  2:  3 bytes\n",
           "np: 4\nnp: 8\n",
           "a:4\na:4\n",
           "1073741824 1.5\n2147483648 2.",
           "",
       }) {
    EXPECT_EQ(undecorate(text).text, text);
  }
}

TEST(Decorations, EachWritersLinesAreBroughtTogether) {
  const Undecorated plain = undecorate("start\n0: a\n1: x\n0: b\n2: z\n1: y\nend\n0: c\n");
  EXPECT_EQ(plain.text, "start\na\nx\nb\nz\ny\nend\nc\n");
  EXPECT_EQ(plain.order, (std::vector<std::size_t>{0, 1, 3, 2, 5, 4, 6, 7}));
}

}  // namespace
}  // namespace mpitwin
