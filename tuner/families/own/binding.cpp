#include "tuner/families/own/binding.hpp"

#include <fmt/format.h>

#include "tuner/families/own/argument_types.hpp"
#include "tuner/families/own/macros.hpp"

namespace vectune {
namespace {

/// Asks each call's compiler for its types. The first answer also decides which compiler that is.
class TypeReader {
 public:
  explicit TypeReader(OwnKernel& own) : own_(own) {
    if (own.cache_folder)
      compiler_.emplace(likely_arch(own.flags), any_cuda_version, *own.cache_folder);
  }

  void choose_compiler(OwnCall& call, Dtype dtype) {
    const std::string& objection = call.source.objection;
    if (!objection.empty() && own_.compiler == "nvrtc") throw bad_input(objection);
    if (!compiler_ || own_.compiler == "nvrtc") return;
    const std::string misfit = compiler_->nvcc_misfit();
    if (!misfit.empty() && own_.compiler == "auto") {
      add_once(own_.notes, nvrtc_warning(misfit, call.file));
      return;
    }
    const auto tree = std::make_shared<SourceTree>(
        copied_tree(call.source.path, call.source.files, own_.flags, call.overrides, call.macros));
    call.tree = tree;
    if (own_.compiler == "nvcc" || !objection.empty()) return;
    const DeclaredTypes by_nvcc = read(call, dtype);
    if (by_nvcc.is_from_compiler) return;
    call.tree = nullptr;
    if (read(call, dtype).is_from_compiler) {
      add_once(own_.notes,
               nvrtc_warning("nvcc fails with the job's flags: " + by_nvcc.error, call.file));
    } else {
      call.tree = tree;  // Other configs may compile.
    }
  }

  DeclaredTypes read(const OwnCall& call, Dtype dtype) {
    DeclaredTypes declared = declared_in_text(own_, call, dtype);
    try {
      if (compiler_) return ask_compiler(*compiler_, own_, call, dtype);
    } catch (const Error& error) {
      // Stored results can be read with no compiler. Whatever compiles meets this again.
      if (error.kind() != ErrorKind::failed) throw;
      declared.error = error.what();
    }
    return declared;
  }

 private:
  OwnKernel& own_;
  std::optional<Compiler> compiler_;
};

}  // namespace

UserSource load_own_source(const OwnKernel& own, const std::filesystem::path& file,
                           const Overrides& overrides) {
  return load_source(file, own.flags, own.cache_folder ? files_that_nvcc_reads : FileLister(),
                     overrides);
}

DeclaredTypes ask_for_types(OwnKernel& own, Dtype dtype) {
  choose_macros(own);
  TypeReader reader(own);
  reader.choose_compiler(own.call, dtype);
  return reader.read(own.call, dtype);
}

void bind_to_source(OwnKernel& own, std::vector<Dtype> dtypes) {
  if (std::ranges::none_of(own.arguments, &Operand::is_written))
    throw bad_input("no array is out or inout, so there is nothing to check");
  own.stated_arguments = own.arguments;
  choose_macros(own);

  // A kernel that takes the dtype may not compile with one that was only guessed.
  if (dtypes.empty() && takes_dtype(own)) {
    ArgumentUses uses;
    add_uses(uses, own, own.call, declared_in_text(own, own.call, Dtype::f16), Dtype::f16);
    find_dtype(own, uses);
    dtypes = {own.usual_dtype.value_or(Dtype::f16)};
  }
  const Dtype first = dtypes.empty() ? Dtype::f32 : dtypes.front();
  std::vector<OwnCall*> calls = {&own.call};
  if (own.reference) calls.push_back(&*own.reference);
  TypeReader reader(own);
  for (OwnCall* call : calls) reader.choose_compiler(*call, first);

  const auto uses_at = [&](const std::vector<Dtype>& all) {
    ArgumentUses uses;
    for (const Dtype dtype : all) {
      for (const OwnCall* call : calls)
        add_uses(uses, own, *call, reader.read(*call, dtype), dtype);
    }
    return uses;
  };
  if (dtypes.empty()) {
    find_dtype(own, uses_at({first}));
    if (!own.usual_dtype) {
      own.why_no_dtype = reader.read(own.call, first).error;
      return;
    }
    dtypes = {*own.usual_dtype};
  }
  settle_types(own, uses_at(dtypes));
  settle_constants(own, reader.read(own.call, dtypes.front()), dtypes.front());
}

}  // namespace vectune
