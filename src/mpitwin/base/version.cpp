#include "mpitwin/base/version.hpp"

namespace mpitwin {

std::string_view version() { return MPITWIN_VERSION; }

}  // namespace mpitwin
