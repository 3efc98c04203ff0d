#include <fmt/format.h>

#include "src/cli/console.hpp"
#include "src/cli/places.hpp"
#include "src/report/deletion_report.hpp"
#include "tuner/families/table.hpp"

namespace vectune {
namespace {

bool names_an_op(const JobFlags& flags) {
  return flags.file || flags.op.contains("op") || flags.op.contains("expr");
}

/// Unlike other commands' flags, these have no defaults: what is not named is not narrowed.
void narrow_to_job(ResultFilter& filter, const JobFlags& flags, const Templates& templates) {
  Job job;
  if (flags.file || flags.kernel || flags.compiler_flags) {
    job = make_job(flags, templates);
  } else {
    if (names_an_op(flags)) job.ops = ops_of(flags.op, templates);
    if (flags.dtype) set_job_key(job, "dtype", *flags.dtype);
    if (flags.cache) set_job_key(job, "cache", *flags.cache);
  }
  append(filter.ops, mapped(job.ops, &Op::key));
  filter.job_ops = job.ops;
  if (flags.file || flags.dtype) filter.dtypes = job.dtypes;
  if (job.names_cache) filter.caches = job.caches;
}

ResultFilter filter_of(const DeleteFlags& flags, const Templates& templates, const Results& results,
                       const std::vector<RunEntry>& stored) {
  ResultFilter filter{.only_stale = flags.stale};
  JobFlags job = flags.job;
  if (!job.file && job.op.size() == 1 && job.op.contains("op")) {
    // The job of an own kernel may be gone, and only the stored name is left to go by.
    const std::string name = job.op.at("op");
    if (!contains(op_names(), name)) filter.ops = find_stored_ops(results, stored, name);
    if (!filter.ops.empty()) job.op.clear();
  }
  narrow_to_job(filter, job, templates);
  if (flags.gpu) filter.gpu = results.choose_gpu(flags.gpu);
  for (const std::string& start : flags.runs) filter.runs.push_back(find_run(stored, start));
  return filter;
}

void require_filter(const DeleteFlags& flags) {
  const JobFlags& job = flags.job;
  if (!job.op.empty() && !names_an_op(job))
    throw bad_input(flag_for(job.op.begin()->first) +
                    " is part of an op: name that with --op or --expr");
  if (!names_an_op(job) && !job.dtype && !job.cache && !flags.gpu && flags.runs.empty() &&
      !flags.stale) {
    throw bad_input(
        "say what to delete: a job, --op, --expr, --dtype, --cache, --gpu, --run or --stale. To "
        "delete everything, remove the database's file");
  }
}

/// What stays though the filter names it, and what goes though it does not.
void warn_of_surprises(const CommonFlags& common, const ResultFilter& filter,
                       const Deletion& deletion) {
  for (const std::string& key : deletion.unjudged) {
    warn(fmt::format("{} stays: {}", quote(key),
                     needs_job(key) ? "name its job to tell what is stale"
                                    : "this vectune does not know that op"));
  }
  if (!common.no_shipped && names_shipped(filter))
    warn(
        "shipped results cannot be deleted, and go on answering. --no-shipped leaves them out of a "
        "command");
  if (deletion.takes_other_states)
    warn("all-rounders go whole, with their races in the other states. Those states' winners stay");
}

/// Throws unless the user says yes.
void ask_to_delete(const std::string& preview) {
  tell(preview);
  if (!can_ask())
    throw bad_input("nothing was deleted, since there is no terminal to ask on: add --yes");
  if (!confirm("Delete them?")) throw run_failed("nothing was deleted");
}

}  // namespace

int run_db_delete(const CommonFlags& common, const DeleteFlags& flags) {
  require_filter(flags);
  const std::string path = database_path(common);
  const Templates templates = load_templates(common);
  // It only reads until the answer is yes, so nothing is created, migrated or locked before that.
  const Results results = open_results(common, templates);
  const std::vector<RunEntry> stored =
      results.local() != nullptr ? results.local()->inventory() : std::vector<RunEntry>();
  const ResultFilter filter = filter_of(flags, templates, results, stored);
  const Deletion deletion = plan_deletion(results, stored, filter);

  warn_of_surprises(common, filter, deletion);
  if (deletion.runs.empty() && !flags.stale)
    throw Error(ErrorKind::no_result, "no result in " + path + " matches, so nothing was deleted");

  const std::string table = deletion_table(results, deletion, output_columns());
  const auto sentence = [&](std::string_view verb) {
    if (deletion.runs.empty()) return "Nothing that matches in " + path + " is known to be stale.";
    return fmt::format("{} {} from {}.", verb, deletion_totals(deletion), path);
  };
  const bool deletes = !flags.dry_run && !deletion.runs.empty();
  const bool asks = deletes && !flags.yes;
  if (asks) ask_to_delete(table + sentence("This would delete"));
  if (deletes) Store::open_for_writing(path).remove(deletion.runs);

  Json json = {{"database", path}, {"deleted", deletes}};
  json.update(deletion_json(results, deletion));
  print(common.json ? json_document(json)
                    : fmt::format("{}{}\n", asks ? "" : table,
                                  sentence(deletes ? "Deleted" : "This would delete")));
  return 0;
}

}  // namespace vectune
