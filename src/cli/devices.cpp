#include <fmt/format.h>

#include "src/cli/commands.hpp"
#include "src/cli/console.hpp"
#include "src/report/json.hpp"
#include "src/report/table.hpp"
#include "tuner/measure/worker.hpp"

namespace vectune {

int run_devices(const CommonFlags& common) {
  Table table({"#>", "GPU", "arch", "SMs>", "memory (GiB)>", "L2 (MiB)>", "bus (bits)>",
               "DRAM peak (GB/s)>", "driver"});
  Json list = Json::array();
  for (const Device& device : visible_devices()) {
    const GpuModel& gpu = device.model;
    const double peak = dram_peak_gbps(device);
    table.add({std::to_string(list.size()), gpu.name, fmt::format("sm_{}", gpu.arch),
               std::to_string(gpu.sm_count),
               fmt::format("{:.1f}", static_cast<double>(device.memory_bytes) / (1 << 30)),
               fmt::format("{:g}", static_cast<double>(device.l2_bytes) / (1 << 20)),
               std::to_string(gpu.bus_bits), peak > 0 ? fmt::format("{:.0f}", peak) : "-",
               device.driver});
    Json entry = {{"index", list.size()}};
    entry.update(to_json(gpu));
    entry.update({{"memory_bytes", device.memory_bytes},
                  {"l2_bytes", device.l2_bytes},
                  {"dram_peak_gbps", peak > 0 ? Json(peak) : Json()},
                  {"driver", device.driver}});
    list.push_back(entry);
  }
  print(common.json ? json_document({{"devices", list}}) : table.text());
  return 0;
}

}  // namespace vectune
