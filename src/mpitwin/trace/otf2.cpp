#include "mpitwin/trace/otf2.hpp"

#include <fstream>
#include <limits>
#include <utility>
#include <vector>

namespace mpitwin::trace {
namespace {

thread_local std::string first_complaint;

OTF2_ErrorCode keep_complaint(void* /*data*/, const char* /*file*/, std::uint64_t /*line*/,
                              const char* /*function*/, OTF2_ErrorCode code, const char* /*format*/,
                              va_list /*values*/) {
  if (first_complaint.empty()) first_complaint = OTF2_Error_GetDescription(code);
  return code;
}

}  // namespace

std::filesystem::path anchor_of(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code unreadable;
  if (!fs::is_directory(path, unreadable) && path.ends_with(".otf2")) return path;
  std::vector<fs::path> anchors;
  for (const fs::directory_entry& entry : fs::directory_iterator(path, unreadable)) {
    if (entry.path().extension() == ".otf2") anchors.push_back(entry.path());
  }
  return anchors.size() == 1 ? anchors.front() : fs::path(path) / "traces.otf2";
}

bool is_whole(const std::filesystem::path& file) {
  std::ifstream bytes(file, std::ios::binary);
  bytes.seekg(-2, std::ios::end);
  return bytes.get() == 2 && bytes.get() == 1;
}

bool holds_its_properties(const std::filesystem::path& anchor) {
  constexpr char big_endian = 0x23;
  constexpr int fixed_fields = 44;
  constexpr int texts = 3;  // the machine, the creator and the description
  std::ifstream bytes(anchor, std::ios::binary);
  const bool is_big_endian = bytes.ignore().get() == big_endian;
  bytes.ignore(fixed_fields);
  for (int text = 0; text < texts; ++text)
    bytes.ignore(std::numeric_limits<std::streamsize>::max(), '\0');
  std::uint64_t count = 0;
  for (int i = 0; i < 4; ++i)
    count |= static_cast<std::uint64_t>(bytes.get() & 0xff) << 8 * (is_big_endian ? 3 - i : i);
  return bytes && count < std::filesystem::file_size(anchor);
}

void silence_otf2() { OTF2_Error_RegisterCallback(keep_complaint, nullptr); }

std::string otf2_complaint() { return std::exchange(first_complaint, {}); }

}  // namespace mpitwin::trace
