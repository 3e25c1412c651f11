#pragma once

#include <fmt/core.h>

#include <string>

/// Made-up output in each tool's layout.
namespace mpitwin::importers::sample {

/// Three sizes that take 2, 4 and 50 times `scale` microseconds.
inline std::string osu_rows(double scale = 1) {
  return fmt::format("# Size       Avg Latency(us)\n8 {:20.2f}\n4096 {:17.2f}\n524288 {:15.2f}\n",
                     2 * scale, 4 * scale, 50 * scale);
}

inline std::string osu(const std::string& test, const std::string& stated = "", double scale = 1) {
  return fmt::format("# OSU MPI{} Test v7.5\n{}{}", test, stated, osu_rows(scale));
}

inline const std::string imb = R"(#    Intel(R) MPI Benchmarks 2021.8, MPI-1 part
# MPI_Datatype                   :   MPI_BYTE
# MPI_Datatype for reductions    :   MPI_FLOAT
#----------------------------------------------------------------
# Benchmarking Alltoall
# #processes = 16
#----------------------------------------------------------------
       #bytes #repetitions  t_min[usec]  t_max[usec]  t_avg[usec]
            0         1000         0.05         0.07         0.06
           64         1000         7.00         9.00         8.00
         4096          500        31.00        35.00        33.00
)";

inline const std::string nccl_preamble =
    R"(# nThread 1 nGpus 2 minBytes 4096 maxBytes 4194304 step: 1024(factor) warmup iters: 1 iters: 20 agg iters: 1 validation: 1 graph: 0
#
# Using devices
#  Rank  0 Group  0 Pid    501 on    box-a device  0 [0x11] Card
#  Rank  1 Group  0 Pid    501 on    box-a device  1 [0x12] Card
#  Rank  2 Group  0 Pid    733 on    box-b device  0 [0x11] Card
#  Rank  3 Group  0 Pid    733 on    box-b device  1 [0x12] Card
#
#                                                              out-of-place                       in-place
#       size         count      type   redop    root     time   algbw   busbw #wrong     time   algbw   busbw #wrong
#        (B)    (elements)                               (us)  (GB/s)  (GB/s)            (us)  (GB/s)  (GB/s)
)";

inline const std::string nccl =
    nccl_preamble +
    R"(        4096          1024     float     sum      -1    32.00    0.13    0.19      0    31.00    0.13    0.20      0
     4194304       1048576     float     sum      -1    400.0   10.49   15.73      0    390.0   10.75   16.13      0
# Out of bounds values : 0 OK
# Avg bus bandwidth    : 8.06
)";

inline std::string perftest(const std::string& test, const std::string& table, int qps = 1) {
  const std::string rule(87, '-');
  return fmt::format(
      "{0}\n                    {1} Test\n Dual-port       : OFF\t\tDevice         : mlx5_1\n"
      " Number of qps   : {2}\t\tTransport type : IB\n Mtu             : 4096[B]\n{0}\n"
      " local address: LID 0x07 QPN 0x0045 PSN 0x1f2e3d\n{0}\n{3}{0}\n",
      rule, test, qps, table);
}

inline const std::string perftest_times =
    " #bytes #iterations    t_min[usec]    t_max[usec]  t_typical[usec]    t_avg[usec]    "
    "t_stdev[usec]   99% percentile[usec]   99.9% percentile[usec] \n"
    " 2       1000          0.90           6.00         0.95     \t       0.97        \t0.04   "
    "\t\t1.20    \t\t6.00   \n"
    " 8192    1000          2.90           8.00         3.05     \t       3.10        \t0.09   "
    "\t\t3.60    \t\t8.00   \n";

inline std::string perftest_rates(const std::string& unit) {
  return fmt::format(
      " #bytes     #iterations    BW peak[{0}]    BW average[{0}]   MsgRate[Mpps]\n"
      " 65536      5000             97.00              96.00  \t\t   0.183105\n",
      unit);
}

inline const std::string gpcnet = R"(NetworkLoad Tests v1.3
  Test with 80 MPI ranks (10 nodes)
  2 nodes running Network Tests

+------------------------------------------------------------------------------+
|                            Isolated Network Tests                            |
+---------------------------------+--------------+--------------+--------------+
|                            Name |          Avg |          99% |        Units |
+---------------------------------+--------------+--------------+--------------+
|          RR Two-sided Lat (8 B) |          1.5 |          2.5 |         usec |
+---------------------------------+--------------+--------------+--------------+
| RR Two-sided BW+Sync (131072 B) |       2000.0 |       1500.0 |   MiB/s/rank |
+---------------------------------+--------------+--------------+--------------+

+------------------------------------------------------------------------------+
|                 Network Tests running with Congestion Tests                  |
+---------------------------------+--------------+--------------+--------------+
|                            Name |          Avg |          99% |        Units |
+---------------------------------+--------------+--------------+--------------+
|          RR Two-sided Lat (8 B) |          6.0 |         50.0 |         usec |
+---------------------------------+--------------+--------------+--------------+

+------------------------------------------------------------------------------+
|          Network Tests running with Congestion Tests - Key Results           |
+---------------------------------+--------------------------------------------+
|                            Name |                   Congestion Impact Factor |
+---------------------------------+----------------------+---------------------+
|                                 |                  Avg |                 99% |
+---------------------------------+----------------------+---------------------+
|          RR Two-sided Lat (8 B) |                 4.0X |               20.0X |
+---------------------------------+----------------------+---------------------+
)";

inline const std::string netpipe_console = R"(Now starting the main loop
  0:       1 bytes   5000 times -->      3.81 Mbps in       2.00 usec
  1:    1024 bytes   4000 times -->   1953.12 Mbps in       4.00 usec
  2:   65536 bytes    900 times -->  25000.00 Mbps in      20.00 usec
)";

}  // namespace mpitwin::importers::sample
