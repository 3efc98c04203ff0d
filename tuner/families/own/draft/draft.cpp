// Chooses the kernel, asks the compiler for its types, and has the rest of the job guessed.

#include <fmt/format.h>

#include "tuner/families/job_draft.hpp"
#include "tuner/families/own/assembly.hpp"
#include "tuner/families/own/binding.hpp"
#include "tuner/families/own/draft/job_text.hpp"
#include "tuner/source/declarations.hpp"

namespace vectune {
namespace {

constexpr int most_undefined_names = 6;

DeclaredTypes types_of(OwnKernel own, const Sketch& sketch) {
  own.job = "draft";
  own.call.launches = {{sketch.kernel}};
  for (const Sketch::Knob& knob : sketch.space) {
    add_parameter(own.space, knob.name, {std::to_string(knob.values.front())});
    own.call.launches.front().block.push_back(knob.name);  // So that each counts as used.
  }
  if (sketch.space.empty()) own.space = space_of_one_config();
  return ask_for_types(own, sketch.dtype.empty() ? Dtype::f32 : parse_dtype(sketch.dtype));
}

/// Names that the compiler misses become parameters, since a build gives those with -D.
DeclaredTypes settle_parameters(const OwnKernel& own, Sketch& sketch) {
  DeclaredTypes types = types_of(own, sketch);
  for (int i = 0; i < most_undefined_names; ++i) {
    const std::vector<std::string> pieces = split(types.error, '"');
    const std::size_t after =
        std::ranges::find_if(
            pieces, [](const std::string& piece) { return piece.starts_with("is undefined"); }) -
        pieces.begin();
    const std::string name = after < pieces.size() ? token_at(pieces, after - 1) : "";
    if (!sketch.text.reached.contains(name) || sketch.varies(name) || !can_name_knob(name) ||
        lowercase(name).ends_with("_t"))
      break;
    add_undefined(sketch, name);
    types = types_of(own, sketch);
  }
  sketch.parameters = types.launches.front().value_or(std::vector<DeclaredParameter>());
  OwnKernel limits;
  for (std::size_t i = 0; i < sketch.parameters.size(); ++i) {
    DeclaredParameter& each = sketch.parameters[i];
    if (!is_identifier(each.name)) each.name = fmt::format("argument_{}", i + 1);
    add_argument(limits, {each.name, each.is_pointer ? Operand::Role::in : Operand::Role::scalar});
    if (each.type.empty() || each.type.ends_with('*') ||
        (types.is_from_compiler && !each.is_pointer && !dtype_named(each.type))) {
      throw bad_input(fmt::format(
          "{} takes {} as {}, and a job can only pass numbers and arrays of data. Tune a kernel "
          "that takes those and calls its code",
          sketch.kernel, each.name, each.is_pointer ? "an array of pointers" : "a " + each.type));
    }
  }
  return types;
}

}  // namespace

JobDraft draft_job(const DraftRequest& request) {
  OwnKernel own{.call = {request.file.filename().string()},
                .flags = parse_flags(request.flags, "."),
                .cache_folder = request.cache_folder};
  const UserSource& source = own.call.source = load_own_source(own, request.file);
  JobDraft draft{.files = source.files};
  for (const KernelDeclaration& each : source.kernels)
    draft.kernels.push_back({each.name, signature_text(each)});
  if (draft.kernels.empty())
    throw bad_input(quote(request.file.string()) + " shows no __global__ function");
  if (!request.kernel && draft.kernels.size() > 1) return draft;

  const std::string asked = request.kernel.value_or(draft.kernels.front().name);
  require_kernel(source, asked);
  const KernelDeclaration* kernel = find_declaration(source, asked);
  if (kernel == nullptr)
    throw bad_input(asked +
                    " is overloaded, written by a macro, or no kernel. Write its job by hand: see "
                    "docs/own-kernels.md");
  Sketch sketch{read_kernel_text(source, own.flags, kernel->name), kernel->name};
  guess_space(sketch, asked);
  for (const std::string& name : unset_constants(source)) {
    if (sketch.text.reached.contains(bare_name(name)))
      add_argument(own, {.name = name, .role = Operand::Role::in, .is_symbol = true});
  }
  const DeclaredTypes types = settle_parameters(own, sketch);
  if (!types.is_from_compiler) {
    own.arguments.clear();
    draft.warnings.push_back(
        "it does not compile as drafted, so the types are read from the text. It may need --flags, "
        "or template arguments in --kernel: " +
        types.error);
  }
  guess_axes(sketch);
  guess_launch(sketch);
  guess_arguments(sketch);
  if (!sketch.has_output)
    throw bad_input(
        kernel->name +
        " shows no write to an array that it takes, so a job would have nothing to check");
  draft.text = job_text(sketch, own, request, *kernel);
  return draft;
}

}  // namespace vectune
