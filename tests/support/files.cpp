#include "support/files.hpp"

#include <cstdlib>
#include <filesystem>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/files.hpp"

namespace mpitwin::test {

std::string source_path(const std::string& relative) { return MPITWIN_SOURCE_DIR "/" + relative; }

std::string data_path(const std::string& relative) {
  const char* const chosen = std::getenv("MPITWIN_DATA");
  return (chosen != nullptr ? chosen : source_path("../shared/data")) + "/" + relative;
}

bool has_public_data() { return std::filesystem::exists(data_path("measured")); }

Scratch::Scratch() : directory_(std::filesystem::temp_directory_path() / "mpitwin test.XXXXXX") {
  if (mkdtemp(directory_.data()) == nullptr) throw RunError("cannot create " + directory_);
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(directory_, ignored);
}

std::string Scratch::write(const std::string& name, std::string_view content) const {
  write_file(path(name), content);
  return path(name);
}

std::string refusal(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(accepted)";
}

testing::AssertionResult contains(std::string_view text, std::string_view part) {
  if (text.find(part) != std::string_view::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "\"" << part << "\" is not in:\n" << text;
}

}  // namespace mpitwin::test
