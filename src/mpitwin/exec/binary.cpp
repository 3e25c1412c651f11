#include "mpitwin/exec/binary.hpp"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <fstream>

namespace mpitwin::exec {
namespace {

/// Past the end of the file this gives zeros, and leaves `file` failed.
template <class Record>
Record record_at(std::ifstream& file, std::uint64_t table, std::uint64_t index) {
  Record record{};
  file.seekg(static_cast<std::streamoff>(table + index * sizeof record));
  file.read(reinterpret_cast<char*>(&record), sizeof record);
  return record;
}

}  // namespace

std::vector<std::string> needed_libraries(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  const auto header = record_at<Elf64_Ehdr>(file, 0, 0);
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64)
    return {};

  std::vector<std::string> needed;
  for (std::uint64_t index = 0; index < header.e_shnum; ++index) {
    const auto section = record_at<Elf64_Shdr>(file, header.e_shoff, index);
    if (section.sh_type != SHT_DYNAMIC) continue;
    const auto names = record_at<Elf64_Shdr>(file, header.e_shoff, section.sh_link);
    for (std::uint64_t row = 0;; ++row) {
      const auto entry = record_at<Elf64_Dyn>(file, section.sh_offset, row);
      if (entry.d_tag == DT_NULL) return needed;
      if (entry.d_tag != DT_NEEDED) continue;
      file.seekg(static_cast<std::streamoff>(names.sh_offset + entry.d_un.d_val));
      std::getline(file, needed.emplace_back(), '\0');
    }
  }
  return needed;
}

Library library_among(const std::vector<std::string>& needed) {
  const auto has = [&needed](const char* prefix) {
    return std::ranges::any_of(needed, [prefix](auto& name) { return name.starts_with(prefix); });
  };
  if (has("libsimgrid")) return Library::smpi;
  // Version 12 is the interface that MPICH and its derivatives have agreed on.
  if (has("libmpich") || has("libmpifort") || has("libmpi.so.12")) return Library::mpich;
  if (has("libmpi.so.40") || has("libmpi_mpifh") || has("liboshmem")) return Library::open_mpi;
  return Library::unknown;
}

}  // namespace mpitwin::exec
