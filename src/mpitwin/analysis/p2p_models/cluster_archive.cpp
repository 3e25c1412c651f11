#include <fmt/core.h>

#include <algorithm>
#include <boost/archive/impl/basic_text_iarchive.ipp>
#include <boost/archive/impl/text_iarchive_impl.ipp>
#include <boost/archive/text_iarchive.hpp>
#include <boost/archive/text_oarchive.hpp>
#include <boost/crc.hpp>
#include <boost/serialization/string.hpp>
#include <boost/serialization/vector.hpp>
#include <sstream>

#include "mpitwin/analysis/p2p_models/cluster.hpp"
#include "mpitwin/base/error.hpp"
#include "mpitwin/base/text.hpp"

// Boost.Serialization finds these by their arguments' namespace, and uses each both ways.
namespace mpitwin::fitting {

template <class Archive>
void serialize(Archive& archive, Knot& knot, unsigned /*version*/) {
  archive& knot.bytes& knot.seconds;
}

}  // namespace mpitwin::fitting

namespace mpitwin::p2p_models {

template <class Archive>
void serialize(Archive& archive, Hockney& model, unsigned /*version*/) {
  archive& model.latency& model.seconds_per_byte;
}

template <class Archive>
void serialize(Archive& archive, LogGP& model, unsigned /*version*/) {
  archive& model.latency& model.overhead& model.gap& model.gap_per_byte;
}

template <class Archive>
void serialize(Archive& archive, PLogP& model, unsigned /*version*/) {
  archive& model.latency& model.send_overhead& model.receive_overhead& model.gap;
}

template <class Archive>
void serialize(Archive& archive, Piecewise& model, unsigned /*version*/) {
  archive& model.times;
}

template <class Archive>
void serialize(Archive& archive, Fit& fitted, unsigned /*version*/) {
  std::string name = fitted.name();
  archive& name;
  if (name != fitted.name()) {
    const std::vector<decltype(fitted.model)> blanks{Hockney{}, LogGP{}, PLogP{}, Piecewise{}};
    fitted.model = blanks.at(
        static_cast<std::size_t>(std::ranges::find(model_names(), name) - model_names().begin()));
  }
  std::visit([&archive](auto& chosen) { archive& chosen; }, fitted.model);
  archive& fitted.median_error& fitted.worst_error;
}

template <class Archive>
void serialize(Archive& archive, RouteModel& route, unsigned /*version*/) {
  archive& route.level& route.variant;
  archive& route.kind.links& route.kind.latency& route.kind.seconds_per_byte;
  archive& route.measured& route.fits;
}

template <class Archive>
void serialize(Archive& archive, ClusterModel& cluster, unsigned /*version*/) {
  archive& cluster.network& cluster.hosts& cluster.tolerance& cluster.routes;
}

namespace {

constexpr std::string_view archive_magic = "mpitwin-model ";
/// Boost's own header would make an older Boost refuse what a newer one wrote.
constexpr unsigned archive_flags = boost::archive::no_header;

/// Boost's text archive, which would allocate whatever length a file claims. Nothing in a text can
/// be longer than the rest of it.
class BoundedArchive : public boost::archive::text_iarchive_impl<BoundedArchive> {
 public:
  explicit BoundedArchive(std::istringstream& stream) : text_iarchive_impl(stream, archive_flags) {}

  template <class Item>
  void load_override(Item& item) {
    text_iarchive_impl::load_override(item);
  }
  void load_override(boost::serialization::collection_size_type& count) {
    count = boost::serialization::collection_size_type(read_length());
  }
  void load_override(std::string& text) {
    text.resize(read_length());
    is.ignore().read(text.data(), std::ssize(text));
  }

 private:
  std::size_t read_length() {
    std::streamsize length = -1;
    is >> length;
    if (!is || length < 0 || length > is.rdbuf()->in_avail())
      throw std::length_error("past the end");
    return static_cast<std::size_t>(length);
  }
};

std::string checksum_of(std::string_view body) {
  boost::crc_32_type crc;
  crc.process_bytes(body.data(), body.size());
  return fmt::format("{:08x}", crc.checksum());
}

bool is_curve(const std::vector<fitting::Knot>& knots) {
  return !knots.empty() && knots.front().bytes >= 0 &&
         std::ranges::adjacent_find(knots, std::ranges::greater_equal{}, &fitting::Knot::bytes) ==
             knots.end();
}

bool is_usable(const RouteModel& route) {
  return is_curve(route.measured) && !route.fits.empty() &&
         std::ranges::all_of(route.fits, [](const Fit& fitted) {
           if (const auto* plogp = std::get_if<PLogP>(&fitted.model)) return is_curve(plogp->gap);
           const auto* piecewise = std::get_if<Piecewise>(&fitted.model);
           return piecewise == nullptr || is_curve(piecewise->times);
         });
}

}  // namespace

std::string to_archive(const ClusterModel& model) {
  std::ostringstream stream;
  boost::archive::text_oarchive(stream, archive_flags) << model;
  const std::string body(trim(stream.view()));
  return fmt::format("{}{} {}\n{}\n", archive_magic, archive_version, checksum_of(body), body);
}

bool is_archive(std::string_view text) { return text.starts_with(archive_magic); }

ClusterModel from_archive(std::string_view text, const std::string& file) {
  const InputError corrupt({file}, "the model is cut off or corrupt");
  const std::size_t end = std::min(text.find('\n'), text.size());
  const std::vector<std::string_view> heading = words_of(text.substr(0, end));
  if (!is_archive(text) || heading.size() < 2) throw InputError(corrupt);
  if (parse_integer(heading[1]).value_or(0) > archive_version) {
    throw InputError(
        {file},
        fmt::format("the model has format version {}, from a newer mpitwin; this one reads {}",
                    heading[1], archive_version));
  }
  const std::string_view body = trim(text.substr(end));
  if (heading.size() != 3 || heading[2] != checksum_of(body)) throw InputError(corrupt);

  ClusterModel model;
  try {
    std::istringstream stream{std::string(body)};
    BoundedArchive(stream) >> model;
  } catch (const std::exception&) {
    throw InputError(corrupt);
  }
  if (!std::ranges::all_of(model.routes, is_usable)) throw InputError(corrupt);
  return model;
}

}  // namespace mpitwin::p2p_models
