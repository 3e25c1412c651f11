#pragma once

/// A kernel is a folder and a namespace of this name. Its study.cpp defines `Kernel describe()`,
/// and its run.cpp `harness::RankSide rank_side()`.
#define MPITWIN_KERNELS(KERNEL) \
  KERNEL(collective)            \
  KERNEL(congestion)            \
  KERNEL(elastic)               \
  KERNEL(multicast)             \
  KERNEL(p2p_model)             \
  KERNEL(pair_latency)          \
  KERNEL(ping_pong)             \
  KERNEL(saturation)
