#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace mpitwin::report {

using Colour = std::array<std::uint8_t, 3>;

/// A square PNG. `pixels` holds, row by row, positions in `palette`.
std::string square_png(std::size_t side, std::string_view pixels,
                       const std::vector<Colour>& palette);

std::string base64(std::string_view bytes);

}  // namespace mpitwin::report
