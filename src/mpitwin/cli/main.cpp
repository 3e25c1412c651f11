#include "mpitwin/cli/command.hpp"

namespace mpitwin::cli {

// Each is defined in the file of its name.
void add_doctor(Command& root);
void add_calibrate(Command& root);
void add_diagnose(Command& root);
void add_exec(Command& root);
void add_export(Command& root);
void add_import(Command& root);
void add_init(Command& root);
void add_kernels(Command& root);
void add_model(Command& root);
void add_platform(Command& root);
void add_record(Command& root);
void add_replay(Command& root);
void add_report(Command& root);
void add_run(Command& root);
void add_show(Command& root);
void add_sweep(Command& root);
void add_tune(Command& root);
void add_twin(Command& root);
void add_validate(Command& root);

}  // namespace mpitwin::cli

int main(int argc, char** argv) {
  namespace cli = mpitwin::cli;
  return cli::dispatch(argc, argv, [](cli::Command& root) {
    cli::add_twin(root);
    cli::add_run(root);
    cli::add_import(root);
    cli::add_show(root);
    cli::add_export(root);
    cli::add_diagnose(root);
    cli::add_validate(root);
    cli::add_report(root);
    cli::add_calibrate(root);
    cli::add_sweep(root);
    cli::add_tune(root);
    cli::add_platform(root);
    cli::add_model(root);
    cli::add_exec(root);
    cli::add_record(root);
    cli::add_replay(root);
    cli::add_init(root);
    cli::add_kernels(root);
    cli::add_doctor(root);
  });
}
