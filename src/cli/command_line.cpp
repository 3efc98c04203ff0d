#include "src/cli/shared_flags.hpp"
#include "src/export/formats.hpp"

namespace vectune {
namespace {

struct Flags {
  CommonFlags common;
  InitFlags init;
  TuneFlags tune;
  BenchFlags bench;
  InspectFlags inspect;
  CompareFlags compare;
  QueryFlags query;
  ExportFlags exported;
  std::optional<std::string> report_file;
  ReplayFlags replay;
  bool list_runs = false;
  DumpFlags dump;
  DeleteFlags deletion;
  std::string import_file;
  std::vector<std::string> merge_files;
  int status = 0;
};

/// A command that reports. `run` is called once the whole line is parsed.
template <class Run>
CLI::App& add_command(CLI::App& parent, const std::string& name, const std::string& help,
                      Flags& flags, Run run) {
  CLI::App& app = *parent.add_subcommand(name, help);
  app.add_flag("--json", flags.common.json, "Print JSON");
  app.callback([&flags, run] { flags.status = run(); });
  return app;
}

void add_init(CLI::App& root, Flags& flags) {
  InitFlags& init = flags.init;
  CLI::App& app = add_command(root, "init", "Draft a job for a kernel of your own. Needs no GPU",
                              flags, [&] { return run_init(flags.common, init); });
  app.add_option("source", init.file, "A .cu file")->required()->type_name("FILE");
  add_text(app, "--kernel", init.kernel, "NAME",
           "Such as scale or 'scale<float, 4>'. Else the only one, or they are listed");
  add_compiler_flags(app, "--flags", init.compiler_flags, "Compiler flags, as for nvcc");
  auto* output =
      add_text(app, "-o,--output", init.output, "FILE", "Write here, not to standard output");
  app.add_flag("--force", init.force, "Replace that file if it exists")->needs(output);
}

void add_tune(CLI::App& root, Flags& flags) {
  TuneFlags& tune = flags.tune;
  CLI::App& app =
      add_command(root, "tune", "Find the fastest config for each size on the local GPU", flags,
                  [&] { return run_tune(flags.common, tune); });
  add_job_flags(app, tune.job);
  add_text(app, "--sizes", tune.job.sizes, "LIST", "Such as 1e6,4Mi or 2^10..2^28 (the default)");
  add_text(app, "--shapes", tune.job.shapes, "LIST",
           "For an op with several axes, such as 8192x768,1..4096x1024");
  add_text(app, "--budget", tune.job.budget, "TIME",
           "Take about this long, such as 60s. A config that hangs may add its --timeout");
  auto* exhaustive = app.add_flag("--exhaustive", tune.exhaustive, "Try every config of the space");
  auto* force = app.add_flag("--force", tune.device.force, "Tune again what is already tuned");
  app.add_flag("--no-search", tune.no_search,
               "Only time the winners of other sizes and other GPUs against yours")
      ->excludes(exhaustive, force);
  app.add_flag("--dry-run", tune.dry_run, "Check the job and list its problems. Needs no GPU");
  const auto choose_device = [&tune](const std::string& text) {
    tune.every_device = lowercase(text) == "all";
    const std::int64_t index = tune.every_device ? 0 : parse_integer(text).value_or(-1);
    if (index < 0 || !std::in_range<int>(index))
      throw bad_input("--device takes a whole number from 0, or all, not " + quote(text));
    tune.device.index = static_cast<int>(index);
  };
  app.add_option_function<std::string>("--device", choose_device,
                                       "The GPU's index in `vectune devices` (default 0), or all")
      ->type_name("N");
  add_text(app, "--shard", tune.shard, "I/N", "Only this part of the job's problems, from 0");
  add_number(app, "--idle-processes", tune.device.idle_processes, 0,
             "So many other processes hold the GPU but run nothing, and get no warning");
  add_timing_flags(app, tune.device);
  add_result_flags(app, flags.common);
}

void add_bench(CLI::App& root, Flags& flags) {
  BenchFlags& bench = flags.bench;
  CLI::App& app = add_command(root, "bench", "Race kernels side by side, and say what limits them",
                              flags, [&] { return run_bench(flags.common, bench); });
  add_job_flags(app, bench.job, "A TOML job, or a .cu file with a kernel that computes --expr");
  add_text(app, "--sizes", bench.job.sizes, "LIST", "Else the job's sizes, or 2^26");
  add_text(app, "--shapes", bench.job.shapes, "LIST", "The same for an op with several axes");
  add_text(app, "-n", bench.job.n, "LIST", "Sizes or shapes, whichever the op takes");
  app.add_option("--config", bench.configs, "One more config to race. May be repeated")
      ->type_name("K=V,...")
      ->allow_extra_args(false);
  add_number(app, "--block", bench.block, 1,
             "Threads a block for a .cu file's kernel (default 256)");
  add_text(app, "--grid", bench.grid, "EXPR",
           "Its blocks, such as 'cdiv(n, block)'. Else found by trial");
  add_text(app, "--budget", bench.job.budget, "TIME", "For tuning what has no winner yet");
  add_number(app, "--device", bench.device.index, 0,
             "The GPU's index in `vectune devices` (default 0)");
  add_timing_flags(app, bench.device);
  add_result_flags(app, flags.common);
}

void add_inspect(CLI::App& root, Flags& flags) {
  InspectFlags& inspect = flags.inspect;
  CLI::App& app = add_command(
      root, "inspect", "Show what a kernel compiles to, and what in it costs speed. Needs no GPU",
      flags, [&] { return run_inspect(flags.common, inspect); });
  add_job_flags(app, inspect.job,
                "A TOML job, a .cu, .ptx or .cubin file, or a built object, library or program");
  add_text(app, "--gpu", inspect.gpu, "NAME", "Words of a GPU's name. Else the local GPU");
  add_text(app, "-n", inspect.n, "N", "Only the winner for this size or shape");
  add_text(app, "--config", inspect.config, "K=V,...", "This config, not a tuned one");
  add_text(app, "--arch", inspect.arch, "sm_XX",
           "Else the winner's GPU, the flags' target, the local GPU or sm_90");
  add_compiler_flags(app, "--against", inspect.against,
                     "Say how the code differs under these compiler flags");
  add_number(
      app, "--block", inspect.block, 1,
      "Threads a block, for the occupancy of a file's kernels. Else their launch bounds, or 256");
  app.add_flag("--ptx", inspect.ptx, "Print the PTX");
  app.add_flag("--sass", inspect.sass, "Print the machine code. Needs nvdisasm");
  add_result_flags(app, flags.common);
}

void add_query(CLI::App& root, Flags& flags) {
  QueryFlags& query = flags.query;
  CLI::App& app = add_command(root, "query", "Name the best config for a size", flags,
                              [&] { return run_query(flags.common, query); });
  app.add_option("n", query.n, "The number of elements, such as 1e7, or a shape, such as 700x4096")
      ->required()
      ->type_name("N");
  add_job_flags(app, query.job);
  add_text(app, "--gpu", query.gpu, "NAME",
           "Words of a GPU's name. Else the local GPU, or with none, all");
  add_number(app, "--top", query.top, 1, "List this many finalists")->type_name("K");
  add_result_flags(app, flags.common);
}

void add_compare(CLI::App& root, Flags& flags) {
  CompareFlags& compare = flags.compare;
  CLI::App& app =
      add_command(root, "compare", "Show two GPUs' winners, and what each costs on the other",
                  flags, [&] { return run_compare(flags.common, compare); });
  app.add_option("first", compare.first, "Words of a GPU's name")->required()->type_name("GPU");
  app.add_option("second", compare.second, "And of another's")->required()->type_name("GPU");
  add_job_flags(app, compare.job);
  add_text(app, "--sizes", compare.job.sizes, "LIST", "Only these. Else all that either has");
  add_text(app, "--shapes", compare.job.shapes, "LIST", "The same for an op with several axes");
  add_result_flags(app, flags.common);
}

void add_export(CLI::App& root, Flags& flags) {
  ExportFlags& exported = flags.exported;
  CLI::App& app = add_command(root, "export", "Write the tuned kernels as source", flags,
                              [&] { return run_export(flags.common, exported); });
  add_job_flags(app, exported.job);
  add_texts(
      app, "--gpu", exported.gpus, "NAME",
      "Words of a GPU's name. Else the local GPU. Repeat it for a header that picks at run time");
  auto* size = add_text(app, "-n", exported.n, "N", "Only the config for this size or shape");
  auto* config =
      add_text(app, "--config", exported.config, "K=V,...", "This config, not a tuned one");
  auto* rank = add_number(app, "--rank", exported.rank, 1,
                          "This finalist of one size, as query --top counts them")
                   ->type_name("K")
                   ->excludes(config);
  add_text(app, "--tolerance", exported.tolerance, "P%",
           "The fewest configs within this cost, such as 1%")
      ->excludes(size, config, rank);
  app.add_option("--format", exported.format, describe_formats())->type_name("FORMAT");
  add_text(app, "--target", exported.target, "GPU",
           "The leaderboard's GPU, if not the tuned one: A100, L4, H100 or B200");
  add_text(app, "--name", exported.name, "IDENT", "The function's name (default: such as add_f16)");
  auto* self_test = app.add_flag("--self-test", exported.self_test,
                                 "Add a main that checks and times the export");
  add_text(app, "--sizes", exported.job.sizes, "LIST",
           "The self-test's. Else -n, the job's, or 2^20")
      ->needs(self_test);
  add_text(app, "--shapes", exported.job.shapes, "LIST", "The same for an op with several axes")
      ->needs(self_test);
  app.add_flag("--strict", exported.strict, "Refuse stale, shipped and since failed results");
  add_text(app, "-o,--output", exported.output, "FILE", "Write here, not to standard output");
  add_result_flags(app, flags.common);
}

void add_report(CLI::App& root, Flags& flags) {
  CLI::App& app = add_command(root, "report", "Draw the results as one offline HTML page", flags,
                              [&] { return run_report(flags.common, flags.report_file); });
  add_text(app, "-o,--output", flags.report_file, "FILE", "Write here, not to standard output");
  add_result_flags(app, flags.common);
}

void add_replay(CLI::App& root, Flags& flags) {
  ReplayFlags& replay = flags.replay;
  CLI::App& app = add_command(root, "replay", "Run the search on a recorded space", flags,
                              [&] { return run_replay(flags.common, replay); });
  app.add_option("space", replay.file, "A CSV file with a column per parameter, then samples_us")
      ->required()
      ->type_name("FILE");
  add_number(app, "--candidates", replay.candidates, 1, "The most configs to try")->required();
  add_number(app, "--launches", replay.launches, 1, "The most samples to draw")->required();
  add_number(app, "--seed", replay.seed, 0, "Seeds the search and the draws (default 0)");
}

void add_db_delete(CLI::App& db, Flags& flags) {
  DeleteFlags& deletion = flags.deletion;
  CLI::App& app =
      add_command(db, "delete", "Remove your results that match every filter given. Asks first",
                  flags, [&] { return run_db_delete(flags.common, deletion); });
  add_job_flags(app, deletion.job, "Only this TOML job's op, dtypes and states, at every size");
  app.get_option("--op")->description("Only this op: " + join(op_names(), ", ") +
                                      ". Or any by its title, such as 'kernel add in my.cu'");
  app.get_option("--dtype")->description("Only these: " + join(dtype_names(), ", "));
  app.get_option("--cache")->description("Only these: " + join(cache_names(), ", "));
  add_text(app, "--gpu", deletion.gpu, "NAME", "Only this GPU, by words of its name");
  add_texts(app, "--run", deletion.runs, "ID",
            "Only this run of db list --runs, by the start of its id. May be repeated");
  app.add_flag("--stale", deletion.stale, "Only what was measured on other kernels than today's");
  app.add_flag("-y,--yes", deletion.yes, "Do not ask");
  app.add_flag("--dry-run", deletion.dry_run, "Only show what would go");
  add_result_flags(app, flags.common);
}

void add_db(CLI::App& root, Flags& flags) {
  CLI::App& db = *root.add_subcommand("db", "List, dump, import, merge and delete stored results")
                      ->require_subcommand(0, 1);
  CLI::App& list = add_command(db, "list", "What is tuned, for which GPUs", flags,
                               [&] { return run_db_list(flags.common, flags.list_runs); });
  list.add_flag("--runs", flags.list_runs, "List your runs of tune, with their ids");
  add_result_flags(list, flags.common);

  CLI::App& dump = add_command(db, "dump", "Write your database as text", flags,
                               [&] { return run_db_dump(flags.common, flags.dump); });
  dump.add_flag("--winners", flags.dump.winners, "Only the current winners, without samples");
  add_text(dump, "-o,--output", flags.dump.output, "FILE", "Write here, not to standard output");
  dump.add_option("--format", flags.dump.format,
                  "jsonl (the default, which import reads), csv or t4")
      ->type_name("FORMAT");
  add_database_flag(dump, flags.common);

  CLI::App& import = add_command(db, "import", "Add a dump to your database", flags,
                                 [&] { return run_db_import(flags.common, flags.import_file); });
  import.add_option("file", flags.import_file, "The dump, or - for standard input")
      ->required()
      ->type_name("FILE");
  add_database_flag(import, flags.common);

  CLI::App& merge = add_command(db, "merge", "Add other databases to yours", flags,
                                [&] { return run_db_merge(flags.common, flags.merge_files); });
  merge.add_option("files", flags.merge_files, "The databases")->required()->type_name("FILE");
  add_database_flag(merge, flags.common);

  add_db_delete(db, flags);
}

/// Throws unless the words from `argv[1]` on name a command, and says what they could have been.
void require_command(const CLI::App& app, char** words) {
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) {
    if (*words != nullptr && command->get_name() == *words)
      return require_command(*command, words + 1);
    names.push_back(command->get_name());
  }
  if (names.empty()) return;
  const std::string_view word = *words != nullptr ? *words : "-";
  if (word == "-h" || word == "--help" || word == "--version") return;
  if (word.starts_with('-'))
    throw bad_input("name a command first: " + join(names, ", ") + ". See --help");
  throw unknown_word("command", word, names);
}

/// Last word first, as CLI11 takes them. It would give an empty `--flag=` the next word as its
/// value.
std::vector<std::string> words_to_parse(std::span<char*> given) {
  std::vector<std::string> words;
  bool is_past_flags = false;
  for (const std::string word : given) {
    is_past_flags |= word == "--";
    if (!is_past_flags && word.starts_with("--") && word.find('=') == word.size() - 1) {
      append(words, {word.substr(0, word.size() - 1), ""});
    } else {
      words.push_back(word);
    }
  }
  std::ranges::reverse(words);
  return words;
}

}  // namespace

int run_command_line(int argc, char** argv) {
  Flags flags;
  CLI::App app("Finds the fastest CUDA kernel for a vector operation, and hands it back as source.",
               "vectune");
  app.set_version_flag("--version", "vectune " VECTUNE_VERSION);
  app.require_subcommand(0, 1);
  add_init(app, flags);
  add_tune(app, flags);
  add_query(app, flags);
  add_export(app, flags);
  add_report(app, flags);
  add_compare(app, flags);
  add_bench(app, flags);
  add_inspect(app, flags);
  add_command(app, "devices", "List the local GPUs", flags,
              [&] { return run_devices(flags.common); });
  add_replay(app, flags);
  add_db(app, flags);

  std::string help = "--help";
  if (argc > 1 && argv[1] == std::string_view("help")) {
    std::rotate(argv + 1, argv + 2, argv + argc);
    argv[argc - 1] = help.data();
  }
  require_command(app, argv + 1);
  try {
    app.parse(words_to_parse({argv + 1, argv + argc}));
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw bad_input(std::string(error.what()) + ". See vectune " + argv[1] + " --help");
  }
  return flags.status;
}

}  // namespace vectune
