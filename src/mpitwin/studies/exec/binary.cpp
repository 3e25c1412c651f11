#include "mpitwin/studies/exec/binary.hpp"

#include <elf.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <fstream>

namespace mpitwin::exec {
namespace {

/// The tables of a 64-bit ELF file. Any other file has none.
class ElfFile {
 public:
  explicit ElfFile(const std::string& path)
      : file_(path, std::ios::binary), header_(record_at<Elf64_Ehdr>(0, 0)) {
    if (std::memcmp(header_.e_ident, ELFMAG, SELFMAG) != 0 ||
        header_.e_ident[EI_CLASS] != ELFCLASS64)
      header_.e_shnum = 0;
  }

  /// The names of the entries in the first section of this type. `name_of` gives the offset of an
  /// entry's name, or 0 to leave the entry out.
  template <class Entry, class NameOf>
  std::vector<std::string> names_in(Elf64_Word type, const NameOf& name_of) {
    std::vector<std::string> names;
    for (std::uint64_t index = 0; index < header_.e_shnum; ++index) {
      const auto section = record_at<Elf64_Shdr>(header_.e_shoff, index);
      if (section.sh_type != type) continue;
      const auto strings = record_at<Elf64_Shdr>(header_.e_shoff, section.sh_link);
      for (std::uint64_t row = 0; file_ && row < section.sh_size / sizeof(Entry); ++row) {
        const std::uint64_t offset = name_of(record_at<Entry>(section.sh_offset, row));
        if (offset == 0) continue;
        file_.seekg(static_cast<std::streamoff>(strings.sh_offset + offset));
        std::getline(file_, names.emplace_back(), '\0');
      }
      break;
    }
    return names;
  }

 private:
  /// Past the end of the file this gives zeros, and leaves `file_` failed.
  template <class Record>
  Record record_at(std::uint64_t table, std::uint64_t index) {
    Record record{};
    file_.seekg(static_cast<std::streamoff>(table + index * sizeof record));
    file_.read(reinterpret_cast<char*>(&record), sizeof record);
    return record;
  }

  std::ifstream file_;
  Elf64_Ehdr header_;
};

/// SMPI declares its functions weak, so the linker drops SimGrid from a program that calls nothing
/// else of it.
bool starts_mpi_weakly(const std::string& path) {
  const auto weak_imports =
      ElfFile(path).names_in<Elf64_Sym>(SHT_DYNSYM, [](const Elf64_Sym& symbol) {
        return ELF64_ST_BIND(symbol.st_info) == STB_WEAK && symbol.st_shndx == SHN_UNDEF
                   ? symbol.st_name
                   : 0;
      });
  return std::ranges::any_of(weak_imports,
                             [](const std::string& name) { return name.starts_with("MPI_Init"); });
}

}  // namespace

std::vector<std::string> needed_libraries(const std::string& path) {
  return ElfFile(path).names_in<Elf64_Dyn>(SHT_DYNAMIC, [](const Elf64_Dyn& entry) {
    return entry.d_tag == DT_NEEDED ? entry.d_un.d_val : 0;
  });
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

Library library_of(const std::string& path) {
  const Library named = library_among(needed_libraries(path));
  return named == Library::unknown && starts_mpi_weakly(path) ? Library::smpi : named;
}

}  // namespace mpitwin::exec
