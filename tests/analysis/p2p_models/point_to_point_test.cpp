#include "mpitwin/analysis/p2p_models/point_to_point.hpp"

#include <gtest/gtest.h>

#include "mpitwin/analysis/p2p_models/cluster.hpp"
#include "mpitwin/base/error.hpp"
#include "mpitwin/base/files.hpp"
#include "mpitwin/base/fitting/bends.hpp"
#include "mpitwin/topology/generate.hpp"
#include "support/files.hpp"

namespace mpitwin::p2p_models {
namespace {

using test::contains;

/// A machine that follows LogGP exactly: L 3 us, o 1 us, g 2 us, G 1 ns.
PairCurves loggp_machine() {
  PairCurves curves;
  for (const double bytes : {1, 1001, 10001, 1000001}) {
    curves.one_way.push_back({bytes, 5e-6 + (bytes - 1) * 1e-9});
    curves.send_overhead.push_back({bytes, 1.5e-6});
    curves.receive_overhead.push_back({bytes, 0.5e-6});
    curves.gap.push_back({bytes, 2e-6 + (bytes - 1) * 1e-9});
  }
  return curves;
}

TEST(PointToPoint, EveryModelFitsALineAndCarriesItOn) {
  for (const std::string& name : model_names()) {
    const Fit fitted = fit(name, loggp_machine());
    EXPECT_EQ(fitted.name(), name);
    EXPECT_LT(fitted.worst_error, 1e-9) << name;
    EXPECT_NEAR(fitted.predict(501), 5.5e-6, 1e-13) << name;
    EXPECT_NEAR(fitted.predict(1e8 + 1), 0.100005, 1e-9) << name;
  }
}

TEST(PointToPoint, RecoversTheParameters) {
  const auto loggp = std::get<LogGP>(fit("loggp", loggp_machine()).model);
  EXPECT_NEAR(loggp.latency, 3e-6, 1e-15);
  EXPECT_NEAR(loggp.overhead, 1e-6, 1e-15);
  EXPECT_NEAR(loggp.gap, 2e-6, 1e-15);
  EXPECT_NEAR(loggp.gap_per_byte, 1e-9, 1e-18);
  EXPECT_NEAR(std::get<PLogP>(fit("plogp", loggp_machine()).model).latency, 3e-6, 1e-15);
}

TEST(PointToPoint, TheErrorShowsAProtocolSwitch) {
  const PairCurves stepped{{{8, 1e-6}, {1000, 1e-6}, {2000, 3e-6}, {3000, 3e-6}}};
  EXPECT_GT(fit("hockney", stepped).worst_error, 0.3);
  EXPECT_EQ(fit("piecewise", stepped).predict(2000), 3e-6);
  EXPECT_NEAR(fit("piecewise", stepped).worst_error, 1, 0.01) << "judged without the size itself";
  EXPECT_EQ(fit_line({{1000, 1e-6}, {2000, 4e-6}}).latency, 0);
  EXPECT_DOUBLE_EQ(fit("hockney", {{{8, 1e-6}}}).predict(100), 1e-6);
}

TEST(BendFinder, ClosesInOnAStepAndLeavesALineAlone) {
  const auto sizes_for = [](double step) {
    const auto time = [step](Bytes bytes) {
      return 1e-6 + static_cast<double>(bytes) * 1e-10 + (bytes > 12000 ? step : 0);
    };
    std::map<Bytes, double> times;
    for (Bytes bytes = 16; bytes <= MiB; bytes *= 4) times[bytes] = time(bytes);
    fitting::BendFinder finder(times, 0.05);
    while (const auto bytes = finder.next()) finder.add(*bytes, times[*bytes] = time(*bytes));
    return times;
  };
  EXPECT_EQ(sizes_for(0).size(), 9U);
  const auto stepped = sizes_for(3e-6);
  const auto above = stepped.upper_bound(12000);
  EXPECT_LT(above->first - std::prev(above)->first, 400U);
  EXPECT_LT(stepped.size(), 9U + 20);
}

ClusterModel modelled_racks() {
  const topology::Topology racks = topology::racks(2, 2);
  ClusterModel cluster{network_text(racks), {"node-0", "node-1", "node-2"}, 0.01};
  cluster.routes.push_back({"rack-0",
                            "2 links",
                            topology::kind_of_route(racks, 0, 1),
                            {{8, 1e-6}},
                            {{Hockney{1e-6, 1e-9}}}});
  RouteModel& core = cluster.routes.emplace_back(
      RouteModel{"core", "4 links", topology::kind_of_route(racks, 0, 2), loggp_machine().one_way});
  for (const std::string& name : model_names()) core.fits.push_back(fit(name, loggp_machine()));
  return cluster;
}

TEST(ClusterModel, ReadsBackExactlyOrSaysWhyNot) {
  std::string archive = to_archive(modelled_racks());
  EXPECT_EQ(from_archive(archive, "f"), modelled_racks());
  const auto refusal = [](const std::string& text) {
    return test::refusal([&] { from_archive(text, "f"); });
  };
  for (std::size_t length = 0; length + 1 < archive.size(); length += 37)
    EXPECT_TRUE(contains(refusal(archive.substr(0, length)), "f: the model is cut off"));
  archive[archive.size() / 2] ^= 1;
  EXPECT_TRUE(contains(refusal(archive), "corrupt"));
  EXPECT_TRUE(contains(refusal("mpitwin-model 2 0\n"), "newer"));
}

TEST(ClusterModel, ReadsVersionOne) {
  const Predictor predictor(
      from_archive(read_file(test::source_path("tests/samples/model_v1.model")), "f"), "loggp");
  EXPECT_NEAR(predictor.match(0, 2).found->time(1e6), 4e-6 + 1e6 / 12.5e9, 1e-8);
}

TEST(ClusterModel, ASimilarRouteStandsInForOneThatWasNotMeasured) {
  const Predictor predictor(modelled_racks(), "hockney");
  EXPECT_TRUE(predictor.match(1, 3).is_own);
  EXPECT_EQ(predictor.match(1, 3).found->route().level, "core");
  EXPECT_FALSE(predictor.match(2, 3).is_own);
  EXPECT_DOUBLE_EQ(predictor.match(2, 3).found->time(1000), 2e-6);
  EXPECT_THROW(predictor.match(0, 0), InputError);
  EXPECT_THROW(Predictor(modelled_racks(), "loggp"), InputError);
}

}  // namespace
}  // namespace mpitwin::p2p_models
