#include "tuner/families/own/assembly.hpp"
#include "tuner/families/own/job_tables.hpp"
#include "tuner/source/declarations.hpp"

namespace vectune {
namespace {

constexpr std::size_t most_launches = 32;

std::vector<std::string> launch_keys() {
  return {"kernel", "block", "grid", "shared", "cooperative", "arguments"};
}

class CallReader {
 public:
  explicit CallReader(OwnKernel& own) : own_(own) {
    for (const Operand& each : own.arguments) {
      if (!each.is_symbol) blank_.arguments.push_back(each.name);
    }
  }

  void read_call(const toml::table& file, const std::optional<std::string>& kernel) {
    if (file.contains("launch")) {
      if (kernel) throw bad_input(own_.job + ": --kernel is not for a job with [[launch]] tables");
      own_.call.launches = listed_launches(file, own_.call);
      return;
    }
    OwnLaunch launch = blank_;
    blaming(own_.job, [&] { require_shape(file); });
    read_kernel(file, own_.call, launch, kernel);
    read_shape(file, launch);
    own_.call.launches = {launch};
  }

  void read_reference(const toml::node& node) {
    const toml::table* table = node.as_table();
    at_line(own_, node, [&] {
      if (table == nullptr ||
          table->contains("config") == (table->contains("kernel") || table->contains("launch")))
        throw bad_input(R"(reference is { kernel = "naive", ... } or { config = "default" })");
      std::vector<std::string> keys = launch_keys();
      append(keys, {"source", "launch"});
      require_keys(*table, table->contains("config") ? std::vector<std::string>{"config"} : keys);
    });
    if_given(own_, *table, "config", [&](const toml::node& config) {
      own_.reference_config = SpaceRules(own_.space).parse(text_of("config", config));
    });
    if (!own_.reference_config) own_.reference = reference_call(*table);
  }

 private:
  /// In place of a job's one launch, it keeps what it does not name from that.
  OwnCall reference_call(const toml::table& table) {
    OwnCall call = own_.call;
    if_given(own_, table, "source",
             [&](const toml::node& node) { set_source(call, own_, text_of("source", node)); });
    if (table.contains("launch")) {
      if_given(own_, table, "arguments",
               [](const toml::node&) { throw bad_input("arguments belongs in each launch"); });
      call.launches = listed_launches(table, call);
      return call;
    }
    if (call.launches.size() > 1) {
      at_line(own_, table, [&] { require_shape(table); });
      call.launches = {blank_};
    }
    read_launch(table, call, call.launches.front());
    return call;
  }

  std::vector<OwnLaunch> listed_launches(const toml::table& parent, const OwnCall& call) {
    for (const std::string& key : launch_keys()) {
      if (key == "arguments") continue;
      if_given(own_, parent, key, [&](const toml::node&) {
        throw bad_input(key + " belongs in each [[launch]] table");
      });
    }
    if_given(own_, parent, "launch", [](const toml::node& node) {
      if (!node.is_array_of_tables() || node.as_array()->size() > most_launches)
        throw bad_input(fmt::format("launch is from 1 to {} [[launch]] tables", most_launches));
    });
    std::vector<OwnLaunch> launches;
    for (const toml::node& node : *parent["launch"].as_array()) {
      const toml::table& table = *node.as_table();
      at_line(own_, table, [&] {
        for (const auto& [key, value] : table) {
          if (is_job_key(key.str()) && !contains(launch_keys(), key.str()))
            throw bad_input(fmt::format("{} belongs above the first [[launch]] line", key.str()));
        }
        require_keys(table, launch_keys());
        require_shape(table);
      });
      read_launch(table, call, launches.emplace_back(blank_));
    }
    return launches;
  }

  static void require_shape(const toml::table& table) {
    required(table, "kernel", "\"add\"");
    required(table, "block", "256");
    required(table, "grid", "\"cdiv(n, 256)\"");
  }

  void read_launch(const toml::table& table, const OwnCall& call, OwnLaunch& launch) {
    read_kernel(table, call, launch);
    read_shape(table, launch);
    if_given(own_, table, "arguments", [&](const toml::node& node) {
      if (node.is_array_of_tables())
        throw bad_input(R"(a launch names its arguments, such as arguments = ["x", "y"])");
      launch.arguments = texts_of("arguments", node);
      for (const std::string& name : launch.arguments) {
        if (!contains(blank_.arguments, name))
          throw unknown_word("argument", name, blank_.arguments);
      }
    });
  }

  void read_kernel(const toml::table& table, const OwnCall& call, OwnLaunch& launch,
                   const std::optional<std::string>& instead = {}) const {
    if_given(own_, table, "kernel", [&](const toml::node& node) {
      launch.kernel = instead.value_or(text_of("kernel", node));
      require_kernel(call.source, launch.kernel);
    });
  }

  std::vector<std::string> quantities(std::string_view key, const toml::node& node,
                                      std::size_t most) const {
    std::vector<std::string> texts = texts_of(key, node);
    if (texts.empty() || texts.size() > most) {
      throw bad_input(
          fmt::format("{} takes {}", key, most == 1 ? "one quantity" : "1 to 3 quantities"));
    }
    for (const std::string& text : texts) require_quantity(own_, text);
    return texts;
  }

  void read_shape(const toml::table& table, OwnLaunch& launch) {
    if_given(own_, table, "block",
             [&](const auto& node) { launch.block = quantities("block", node, 3); });
    if_given(own_, table, "grid",
             [&](const auto& node) { launch.grid = quantities("grid", node, 3); });
    if_given(own_, table, "shared",
             [&](const auto& node) { launch.shared = quantities("shared", node, 1).front(); });
    if_given(own_, table, "cooperative", [&](const auto& node) {
      if (!node.is_boolean()) throw bad_input("cooperative is true or false, with no quotes");
      launch.cooperative = node.value_or(false);
      own_.names_cooperative = true;
    });
  }

  OwnKernel& own_;
  OwnLaunch blank_;  // It takes all the job's arguments, in their order.
};

}  // namespace

void read_calls(const toml::table& file, const std::optional<std::string>& kernel, OwnKernel& own) {
  CallReader reader(own);
  reader.read_call(file, kernel);
  if (const toml::node* node = file.get("reference")) reader.read_reference(*node);
  for (const Operand& each : own.arguments) {
    if (each.is_symbol || own.call.passes(each.name)) continue;
    if (each.is_written() || !own.reference || !own.reference->passes(each.name))
      throw bad_input(fmt::format("{}: no launch takes the argument {}", own.job, each.name));
  }
}

}  // namespace vectune
