#pragma once

// The flags that several commands take. They are inline, since CLI11 is slow to compile.

#include <CLI/CLI.hpp>

#include "src/cli/commands.hpp"
#include "src/cli/places.hpp"

namespace vectune {

/// CLI11 would read an empty value as no value at all, and so hide an unset shell variable.
inline CLI::Option* add_text(CLI::App& app, const std::string& name,
                             std::optional<std::string>& target, const std::string& type,
                             const std::string& help) {
  const auto store = [&target, name](const std::string& text) {
    if (text.empty()) throw bad_input(name + " is empty: give it a value, or leave it out");
    target = text;
  };
  return app.add_option_function<std::string>(name, store, help)->type_name(type);
}

/// The same for a flag that may be repeated.
inline void add_texts(CLI::App& app, const std::string& name, std::vector<std::string>& target,
                      const std::string& type, const std::string& help) {
  const auto store = [&target, name](const std::vector<std::string>& texts) {
    if (contains(texts, "")) throw bad_input(name + " is empty: give it a value, or leave it out");
    target = texts;
  };
  app.add_option_function<std::vector<std::string>>(name, store, help)
      ->type_name(type)
      ->allow_extra_args(false);
}

template <class Number>
CLI::Option* add_number(CLI::App& app, const std::string& name, Number& target, std::int64_t least,
                        const std::string& help) {
  const auto store = [&target, name, least](const std::string& text) {
    const auto number = parse_integer(text);
    if (!number || *number < least || !std::in_range<Number>(*number)) {
      throw bad_input(name + " takes a whole number from " + std::to_string(least) + ", not " +
                      quote(text));
    }
    target = static_cast<Number>(*number);
  };
  return app.add_option_function<std::string>(name, store, help)->type_name("N");
}

inline void add_op_flags(CLI::App& app, OpRequest& request) {
  const auto add = [&](const std::string& key, const std::string& type, const std::string& help) {
    const auto store = [&request, key](const std::string& text) {
      if (text.empty())
        throw bad_input(flag_for(key) + " is empty: give it a value, or leave it out");
      request[key] = text;
    };
    return app.add_option_function<std::string>(flag_for(key), store, help)->type_name(type);
  };
  auto* op =
      add("op", "OP",
          "What to compute: " + join(op_names(), ", ") + ". The default is " + op_names().front());
  add("expr", "TEXT", "Or an expression, such as 'c += a + b'")->excludes(op);
  for (const OpOption& option : op_options()) {
    if (option.type.empty()) {
      app.add_flag_callback(
          flag_for(option.key), [&request, option] { request[option.key] = "true"; }, option.help);
    } else if (auto* added = add(option.key, option.type, option.help); option.repeats) {
      added->join(',');
    }
  }
}

/// Flags may be empty, and start with a dash.
inline void add_compiler_flags(CLI::App& app, const std::string& name,
                               std::optional<std::string>& target, const std::string& help) {
  app.add_option_function<std::string>(
         name, [&target](const std::string& text) { target = text; }, help)
      ->type_name("FLAGS");
}

inline void add_timing_flags(CLI::App& app, DeviceFlags& device) {
  add_number(app, "--seed", device.seed, 0,
             "Seeds the search and the order of samples (default 0)");
  app.add_option("--timeout", device.timeout, "How long a config may hang (default 5s)")
      ->type_name("TIME");
}

inline void add_job_flags(CLI::App& app, JobFlags& job,
                          const std::string& file_help = "A TOML job. Flags override it") {
  job.cache_folder = cache_folder_if_any();
  add_text(app, "job", job.file, "FILE", file_help);
  add_text(app, "--kernel", job.kernel, "NAME", "Your own kernel's name in its file");
  add_compiler_flags(app, "--flags", job.compiler_flags, "Its compiler flags, as for nvcc");
  add_texts(app, "--input", job.data.inputs, "NAME=FILE", "A .npy file for one of its arrays");
  add_texts(app, "--expect", job.data.expected, "NAME=FILE", "One that an output must match");
  add_op_flags(app, job.op);
  std::vector<std::string> dtypes = dtype_names();
  dtypes.front() += " (the default)";
  add_text(app, "--dtype", job.dtype, "LIST", join(dtypes, ", "));
  add_text(app, "--cache", job.cache, "LIST",
           join(cache_names(), ", ") + ". Else cold, with all-rounders where they apply");
}

inline void add_database_flag(CLI::App& app, CommonFlags& common) {
  add_text(app, "--db", common.db, "FILE",
           "The database. Else VECTUNE_DB, else vectune/results.db in the XDG data folder");
}

inline void add_result_flags(CLI::App& app, CommonFlags& common) {
  add_database_flag(app, common);
  app.add_flag("--no-shipped", common.no_shipped, "Leave out the results that come with vectune");
  add_text(app, "--templates", common.templates, "DIR",
           "Kernel templates to use in place of the built-in ones");
}

}  // namespace vectune
