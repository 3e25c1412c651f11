#include <unistd.h>

#include <cstdio>
#include <exception>
#include <iostream>
#include <iterator>

#include "mpitwin/backends/emu/cluster.hpp"
#include "mpitwin/base/error.hpp"

int main(int argc, char** argv) {
  namespace emulation = mpitwin::emulation;
  try {
    if (argc > 2 && argv[0] == emulation::remote_shell)
      emulation::become_shell_on(argv[1], {argv + 2, argv + argc});
    if (argc > 1 || isatty(STDIN_FILENO) != 0) {
      std::fputs("mpitwin-emu is started by `mpitwin run|exec|twin --backend emu`\n", stderr);
      return mpitwin::exit_bad_input;
    }
    const std::string request(std::istreambuf_iterator<char>(std::cin), {});
    return emulation::serve(emulation::decode_request(request));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "mpitwin-emu: %s\n", error.what());
    return mpitwin::exit_run_failed;
  }
}
