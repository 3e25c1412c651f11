#pragma once

#include <string>

/// Made-up input files of any size.
namespace mpitwin::inputs {

std::string osu(int runs);
/// An allreduce on a number of ranks of its own.
std::string osu_job(int index);
std::string imb(int runs);
/// OSU's runs under a launcher's labels, with the job's own lines between them.
std::string job_log(int runs);
std::string nccl(int runs);
std::string perftest(int runs);
std::string gpcnet(int runs);
std::string netpipe(int sizes);
std::string netgauge(int samples);
std::string simgrid_calibration(int samples);
/// Each size is different, and was measured in three launches.
std::string table(int sizes);
std::string result(int sizes);

// These have racks of 20 hosts.
std::string slurm(int hosts);
std::string dot(int hosts);
std::string simgrid_xml(int hosts);
/// One zone of shortest paths, whose routes differ in their two directions.
std::string simgrid_graph(int hosts);
std::string ibnetdiscover(int hosts);
std::string ib_ports(int hosts);
std::string iblinkinfo(int hosts);
std::string slurm_yaml(int hosts);
std::string host_file(int hosts);
/// A run of `p2p_model` and `saturation`, and the stored model and the twin that come of one.
std::string cluster_result(int hosts);
std::string model(int hosts);
std::string twin(int hosts);

/// A table of the times between about so many pairs, which are all pairs of its hosts.
std::string pair_times(int pairs);
std::string scenario(int kernels);

}  // namespace mpitwin::inputs
