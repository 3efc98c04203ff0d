#include <fmt/format.h>

#include <cmath>

#include "tuner/families/job_file.hpp"
#include "tuner/families/own/assembly.hpp"
#include "tuner/families/own/binding.hpp"
#include "tuner/families/own/contents.hpp"
#include "tuner/families/own/op.hpp"
#include "tuner/source/declarations.hpp"

namespace vectune {
namespace {

void require_keys(const toml::table& table, const std::vector<std::string>& known) {
  for (const auto& [key, node] : table) {
    if (!contains(known, key.str())) throw unknown_word("key", key.str(), known);
  }
}

bool is_only_a_key(const std::string& name) {
  return is_among(name,
                  "arguments budget check constraints flags reference sizes source tolerance");
}

const toml::node& required(const toml::table& table, std::string_view key, std::string_view hint) {
  if (const toml::node* node = table.get(key)) return *node;
  throw bad_input(fmt::format("{} is missing, such as {} = {}", key, key, hint));
}

void read_scalar(const toml::node& value, Operand& scalar) {
  if (value.is_string()) {
    scalar.amount = text_of("value", value);
  } else if (value.is_number() && std::abs(value.value_or(0.0)) < 0x1p53) {
    scalar.timed_value = value.value_or(0.0);
  } else {
    throw bad_input("value is a number below 2^53, or a quantity in quotes");
  }
}

Operand read_argument(const toml::node& node, const OwnKernel& own) {
  const toml::table* table = node.as_table();
  if (table == nullptr) throw bad_input(R"(an argument is a table: { name = "a", in = "n" })");
  std::vector<std::string> keys = {"name", "in", "out", "inout", "value", "type"};
  if (!table->contains("value")) append(keys, contents_keys());
  require_keys(*table, keys);
  Operand argument{text_of("name", required(*table, "name", "\"a\""))};
  int roles = 0;
  for (const auto& [key, value] : *table) {
    if (!is_among(key.str(), "in out inout value")) continue;
    ++roles;
    using enum Operand::Role;
    argument.role = key == "in" ? in : key == "out" ? out : key == "inout" ? inout : scalar;
    if (argument.is_array()) argument.amount = text_of(key.str(), value);
    if (!argument.is_array()) read_scalar(value, argument);
  }
  if (roles != 1) throw bad_input(quote(argument.name) + " takes one of in, out, inout and value");
  if (const toml::node* type = table->get("type")) {
    const std::string text = text_of("type", *type);
    const std::vector<std::string> scalars = {"i32", "i64", "f32", "f64"};
    if (!argument.is_array() && !contains(scalars, text))
      throw unknown_word("scalar type", text, scalars);
    argument.type = argument.is_array() ? name_of(parse_dtype(text)) : text;
  }
  if (argument.is_array()) read_contents(*table, own, argument);
  return argument;
}

class JobReader {
 public:
  explicit JobReader(const JobFile& job) : path_(job.path), file_(job.table), job_(job) {}

  OwnKernel read() {
    own_.job = path_;
    own_.call.launches.emplace_back();
    read_source();
    need("kernel", "\"add\"", [&](const toml::node& node) {
      own_.call.launches.front().kernel = job_.kernel.value_or(text_of("kernel", node));
      require_kernel(own_.call.source, own_.call.launches.front().kernel);
    });
    read_space();
    if (const toml::node* node = file_.get("axes"))
      at(*node, [&] { set_axes(own_, texts_of("axes", *node)); });
    read_arguments();
    read_shape(file_, own_.call.launches.front(), true);
    if (const toml::node* node = file_.get("reference")) read_reference(*node);
    if (const toml::node* node = file_.get("constraints"))
      at(*node, [&] { own_.constraints = texts_of("constraints", *node); });
    blaming(path_, [&] { bind_to_source(own_); });
    read_check();
    return own_;
  }

 private:
  void at(const toml::node& node, const std::function<void()>& action) const {
    blaming(line_in(path_, node.source()), action);
  }

  void need(std::string_view key, std::string_view hint,
            const std::function<void(const toml::node&)>& action) const {
    blaming(path_, [&] { required(file_, key, hint); });
    at(*file_.get(key), [&] { action(*file_.get(key)); });
  }

  void read_source() {
    const std::filesystem::path folder = std::filesystem::path(path_).parent_path();
    if (job_.compiler_flags) {
      own_.flags = parse_flags(*job_.compiler_flags, ".");
    } else if (const toml::node* node = file_.get("flags")) {
      at(*node, [&] { own_.flags = parse_flags(join(texts_of("flags", *node), " "), folder); });
    }
    if (const toml::node* node = file_.get("compiler")) {
      at(*node, [&] {
        const std::vector<std::string> known = {"auto", "nvcc", "nvrtc"};
        own_.compiler = lowercase(text_of("compiler", *node));
        if (!contains(known, own_.compiler)) throw unknown_word("compiler", own_.compiler, known);
      });
    }
    need("source", "\"my.cu\"", [&](const toml::node& node) {
      const std::filesystem::path source = folder / text_of("source", node);
      own_.call.file = source.filename().string();
      own_.call.source = load_source(source, own_.flags);
    });
  }

  void read_space() {
    if (const toml::table* space = file_["space"].as_table()) {
      for (const auto& entry : *space) {
        const std::string name(entry.first.str());
        at(entry.second, [&] {
          if (is_only_a_key(name)) throw bad_input(name + " belongs above the [space] line");
          add_parameter(own_.space, name, texts_of(name, entry.second));
        });
      }
    }
    if (own_.space.parameters.empty()) own_.space = space_of_one_config();
  }

  void read_arguments() {
    need("arguments", R"([{ name = "a", in = "n" }, { name = "b", out = "n" }])",
         [](const toml::node& node) {
           if (!node.is_array()) throw bad_input("arguments is a list of tables");
         });
    const toml::array& list = *file_["arguments"].as_array();
    for (const toml::node& node : list)
      at(node, [&] { add_argument(own_, read_argument(node, own_)); });
    own_.call.launches.front().arguments = mapped(own_.arguments, &Operand::name);
  }

  /// A reference kernel keeps what it does not name from the launch that it starts as.
  void read_shape(const toml::table& table, OwnLaunch& launch, bool is_main) const {
    if (is_main) {
      blaming(path_, [&] {
        required(table, "block", "256");
        required(table, "grid", "\"cdiv(n, 256)\"");
      });
    }
    const auto read = [&](std::string_view key, std::size_t most, auto store) {
      const toml::node* node = table.get(key);
      if (node == nullptr) return;
      at(*node, [&] {
        const std::vector<std::string> texts = texts_of(key, *node);
        if (texts.empty() || texts.size() > most)
          throw bad_input(
              fmt::format("{} takes {}", key, most == 1 ? "one quantity" : "1 to 3 quantities"));
        for (const std::string& text : texts)
          own_.quantities(own_.space.default_config).on_gpu(1).require(text);
        store(texts);
      });
    };
    read("block", 3, [&](const auto& texts) { launch.block = texts; });
    read("grid", 3, [&](const auto& texts) { launch.grid = texts; });
    read("shared", 1, [&](const auto& texts) { launch.shared = texts.front(); });
  }

  void read_reference(const toml::node& node) {
    const toml::table* table = node.as_table();
    at(node, [&] {
      if (table == nullptr || table->contains("config") == table->contains("kernel"))
        throw bad_input(R"(reference is { kernel = "naive", ... } or { config = "default" })");
      if (const toml::node* config = table->get("config")) {
        require_keys(*table, {"config"});
        own_.reference_config = SpaceRules(own_.space).parse(text_of("config", *config));
        return;
      }
      require_keys(*table, {"kernel", "block", "grid", "shared"});
      OwnLaunch& launch = own_.reference.emplace(own_.call).launches.front();
      launch.kernel = text_of("kernel", *table->get("kernel"));
      require_kernel(own_.call.source, launch.kernel);
    });
    if (own_.reference) read_shape(*table, own_.reference->launches.front(), false);
  }

  void read_check() {
    const int ways = int{file_.contains("check")} + int{file_.contains("reference")};
    const bool is_all_expected = std::ranges::all_of(own_.arguments, [](const Operand& each) {
      return !each.is_written() || has_expected(each);
    });
    if (ways == 2 || (ways == 0 && !is_all_expected)) {
      throw bad_input(path_ +
                      R"(: say what is right with either check = "c = a + b" or a reference)");
    }
    if (const toml::node* node = file_.get("check"))
      at(*node, [&] { set_check(own_, join(texts_of("check", *node), "\n")); });
    if (const toml::node* node = file_.get("tolerance")) {
      own_.tolerance = node->value_or(-1.0);
      at(*node, [&] {
        if (!(*own_.tolerance >= 0 && *own_.tolerance < 1))
          throw bad_input("tolerance is a number from 0 to below 1, such as 1e-4");
      });
    }
  }

  const std::string& path_;
  const toml::table& file_;
  const JobFile& job_;
  OwnKernel own_;
};

OpPtr own_from_job(const JobFile& job, const Templates& templates) {
  if (!job.request.empty()) {
    throw bad_input(fmt::format("{}: a job with a source takes no {}. Its check says what is right",
                                job.path, job.request.begin()->first));
  }
  const OwnKernel own = JobReader(job).read();
  return own_op(own, own.arguments, templates);
}

}  // namespace

Family own_family() {
  return {.job_keys = {"source", "kernel", "flags", "arguments", "block", "grid", "shared", "check",
                       "reference", "tolerance", "axes", "compiler"},
          .job_purpose = "a job that names your kernel's source",
          .key_prefix = "kernel ",
          .from_job = own_from_job};
}

}  // namespace vectune
