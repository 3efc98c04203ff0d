#include <string_view>

#include "src/cli/commands.hpp"
#include "src/cli/console.hpp"
#include "tuner/jit/compiler.hpp"
#include "tuner/worker/server.hpp"

int main(int argc, char** argv) {
  using namespace vectune;
  return reporting_errors([&] {
    if (argc == 3 && std::string_view(argv[1]) == child_flag) {
      if (std::string_view(argv[2]) == compiler_role) return serve_compiles();
      if (std::string_view(argv[2]) == worker_role) return serve_gpu();
    }
    return run_command_line(argc, argv);
  });
}
