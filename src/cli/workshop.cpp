#include "src/cli/workshop.hpp"

#include "src/cli/places.hpp"
#include "tuner/process/interrupt.hpp"

namespace vectune {
namespace {

/// From here on, Ctrl-C ends the command between races.
TrackOptions track_options(const DeviceFlags& device) {
  const auto timeout = std::chrono::duration_cast<Clock::duration>(parse_duration(device.timeout));
  catch_interrupts();
  return {device.index, cache_folder(), timeout, device.seed, device.force, device.idle_processes};
}

}  // namespace

Workshop::Workshop(const CommonFlags& common, const Job& job, const DeviceFlags& device)
    : progress(job.budget),
      tuning(job, track_options(device),
             [&] {
               return Results(job.ops.front()->templates,
                              Store::open_for_writing(database_path(common)), !common.no_shipped,
                              result_flags(common));
             },
             {std::bind_front(&Progress::show, &progress),
              std::bind_front(&Progress::warn_once, &progress)}) {}

}  // namespace vectune
