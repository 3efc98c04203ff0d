#include "tuner/search/replay.hpp"

#include <fmt/format.h>

#include "src/cli/commands.hpp"
#include "src/cli/console.hpp"
#include "src/report/json.hpp"
#include "tuner/core/error.hpp"
#include "tuner/core/file.hpp"

namespace vectune {
namespace {

constexpr std::size_t largest_recording = std::size_t{256} << 20;

Replay replay_file(const ReplayFlags& flags) {
  const std::string csv = read_file(flags.file, largest_recording);
  try {
    return replay(csv, {.candidates = flags.candidates, .launches = flags.launches}, flags.seed);
  } catch (const Error& error) {
    throw Error(error.kind(), flags.file + ": " + error.what());
  }
}

}  // namespace

int run_replay(const CommonFlags& common, const ReplayFlags& flags) {
  const Replay result = replay_file(flags);
  print(common.json ? json_document({{"config", to_json(result.config)},
                                     {"candidates", result.candidates},
                                     {"launches", result.launches}})
                    : fmt::format("{}\nafter {} candidates and {} launches\n",
                                  to_string(result.config), result.candidates, result.launches));
  return 0;
}

}  // namespace vectune
