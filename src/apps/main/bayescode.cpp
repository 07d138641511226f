#include "apps/bayescode/front_ends.hpp"
#include "apps/exit_status.hpp"

int main(int argc, char** argv) {
  return codonbayes::exit_status_of([&] { return codonbayes::bayescode::run_front_end({argv, argv + argc}); });
}
