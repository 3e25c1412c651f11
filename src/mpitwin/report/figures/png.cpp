#include "mpitwin/report/figures/png.hpp"

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <boost/crc.hpp>

namespace mpitwin::report {
namespace {

std::string big_endian(std::size_t value) {
  std::string bytes;
  for (const int shift : {24, 16, 8, 0}) bytes += static_cast<char>(value >> shift);
  return bytes;
}

std::string png_chunk(const std::string& type, const std::string& data) {
  const std::string body = type + data;
  boost::crc_32_type crc;
  crc.process_bytes(body.data(), body.size());
  return big_endian(data.size()) + body + big_endian(crc.checksum());
}

/// A zlib stream (RFC 1950) with one stored block (RFC 1951) for each row.
std::string stored_rows(std::size_t side, std::string_view pixels) {
  constexpr std::size_t adler_modulus = 65521;
  std::string stream = "\x78\x01";
  std::size_t sum = 1;
  std::size_t sum_of_sums = 0;
  for (std::size_t y = 0; y < side; ++y) {
    const std::string row = '\0' + std::string(pixels.substr(y * side, side));  // 0: no filter
    stream += static_cast<char>(y + 1 == side);
    for (const std::size_t length : {row.size(), ~row.size()}) {
      stream += {static_cast<char>(length), static_cast<char>(length >> 8)};
    }
    stream += row;
    for (const char byte : row) {
      sum = (sum + static_cast<unsigned char>(byte)) % adler_modulus;
      sum_of_sums = (sum_of_sums + sum) % adler_modulus;
    }
  }
  return stream + big_endian(sum_of_sums << 16 | sum);
}

}  // namespace

std::string square_png(std::size_t side, std::string_view pixels,
                       const std::vector<Colour>& palette) {
  const std::string eight_bit_indexed{8, 3, 0, 0, 0};
  std::string colours;
  for (const Colour& colour : palette) colours.append(colour.begin(), colour.end());
  return "\x89PNG\r\n\x1a\n" +
         png_chunk("IHDR", big_endian(side) + big_endian(side) + eight_bit_indexed) +
         png_chunk("PLTE", colours) + png_chunk("IDAT", stored_rows(side, pixels)) +
         png_chunk("IEND", "");
}

std::string base64(std::string_view bytes) {
  namespace iterators = boost::archive::iterators;
  using Encoder = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
  std::string text(Encoder(bytes.data()), Encoder(bytes.data() + bytes.size()));
  return text.append((3 - bytes.size() % 3) % 3, '=');
}

}  // namespace mpitwin::report
