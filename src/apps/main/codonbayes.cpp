#include "apps/exit_status.hpp"
#include "apps/programs.hpp"

int main(int argc, char** argv) {
  return codonbayes::exit_status_of(
      [&] { return codonbayes::run_program(codonbayes::main_program(codonbayes::models()), argc, argv); });
}
