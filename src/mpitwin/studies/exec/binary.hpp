#pragma once

#include <string>
#include <vector>

namespace mpitwin::exec {

/// The MPI library that a program was linked with.
enum class Library { smpi, open_mpi, mpich, unknown };

/// The shared libraries that a 64-bit ELF file names; none for any other file.
std::vector<std::string> needed_libraries(const std::string& path);

Library library_among(const std::vector<std::string>& needed);

Library library_of(const std::string& path);

}  // namespace mpitwin::exec
