#include "tuner/families/own/draft/job_text.hpp"

#include <fmt/format.h>

#include <sstream>

#include "tuner/lang/toml_values.hpp"
#include "tuner/source/shell_words.hpp"

namespace vectune {
namespace {

std::string toml_string(const std::string& text) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value<std::string>(text),
                              toml::format_flags::allow_unicode_strings);
  try {
    if (parse_toml("text = " + out.str())["text"] == text) return out.str();
  } catch (const toml::parse_error&) {
    // The next line says why.
  }
  throw bad_input("a job is UTF-8, and " + quote(text) + " is not");
}

std::string path_in_job(const std::filesystem::path& path, const DraftRequest& request) {
  if (path.is_absolute()) return path.string();
  const std::filesystem::path folder =
      std::filesystem::proximate("." / path.parent_path(), "." / request.job_folder);
  return (folder / path.filename()).lexically_normal().string();
}

/// A job's flags start from its folder, and these from the current one.
std::string flags_in_job(const DraftRequest& request, const CompilerFlags& flags) {
  std::vector<std::string> words = shell_words(request.flags);
  for (std::string& word : words) {
    const std::size_t start =
        word.starts_with("-I") && !word.starts_with("-I=") ? 2 : word.find('=') + 1;
    std::vector<std::string> paths = split(word.substr(start), ',');
    const bool are_paths =
        !word.starts_with("-D") && std::ranges::all_of(paths, [&](const std::string& path) {
          const auto is_it = [&](const auto& other) {
            std::error_code missing;
            return std::filesystem::equivalent(path, other, missing);
          };
          return std::ranges::any_of(flags.include_folders, is_it) ||
                 std::ranges::any_of(flags.pre_includes, is_it);
        });
    for (std::string& path : paths) path = are_paths ? path_in_job(path, request) : path;
    word = shell_word(are_paths ? word.substr(0, start) + join(paths, ",") : word);
  }
  return words == mapped(shell_words(request.flags), shell_word) ? request.flags : join(words, " ");
}

/// Whether each thread loops over all that the grid covers, as in an n-body step.
bool is_quadratic(const Sketch& sketch) {
  const auto cover = sketch.covers.find("blockIdx.x");
  if (cover == sketch.covers.end() || sketch.strides()) return false;
  return sketch.uses("gridDim.x") ||
         std::ranges::any_of(guards_in(sketch), [&](const Guard& guard) {
           const auto first = sketch.text.locals.find(token_at(guard.left, 0));
           return guard.axis == cover->second.axis && first != sketch.text.locals.end() &&
                  first->second == Phrase{"0"};
         });
}

/// Arrays get about 2^24 elements, and loops over all the axes stay short.
std::string plausible_shape(const Sketch& sketch) {
  const std::size_t axes = sketch.axes.size();
  const std::size_t sides = std::max(sketch.most_sides, std::min<std::size_t>(axes, 2));
  const bool is_small =
      is_quadratic(sketch) || ((sketch.syncs_grid() || sketch.covers.empty()) && !sketch.strides());
  const std::int64_t side =
      1 << std::min({24 / sides, 32 / axes, std::size_t{is_small ? 14U : 24U}});
  const auto extents = mapped(sketch.axes, [&](const std::string& axis) {
    const std::int64_t step = sketch.multiples.contains(axis) ? sketch.multiples.at(axis) : 1;
    return std::to_string((side + step - 1) / step * step);
  });
  return join(extents, "x");
}

/// Source may be in any encoding, and a job may not.
std::string comment_line(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  return "# " + text;
}

}  // namespace

std::string signature_text(const KernelDeclaration& kernel) {
  const auto parameters = mapped(kernel.parameters, [](const DeclaredParameter& each) {
    return std::string(trim(fmt::format("{}{}{} {}", each.is_const ? "const " : "", each.type,
                                        each.is_pointer ? "*" : "", each.name)));
  });
  const std::string names = join(kernel.template_parameters, ", ");
  return one_line(fmt::format("{}{}({})", kernel.name, names.empty() ? "" : '<' + names + '>',
                              join(parameters, ", ")));
}

std::string job_text(const Sketch& sketch, const OwnKernel& own, const DraftRequest& request,
                     const KernelDeclaration& kernel) {
  std::string text = comment_line("A draft for " + signature_text(kernel)) +
                     "\n# Check each guess, then delete its comment. See docs/own-kernels.md.\n\n";
  const auto add = [&](const Sketch::Line& line, std::string_view indent = "") {
    if (!line.guess.empty()) text += fmt::format("{}{} {}\n", indent, guess_mark, line.guess);
    text += fmt::format("{}{}\n", indent, line.text);
  };
  add({"source = " + toml_string(path_in_job(request.file, request))});
  add({"kernel = " + toml_string(sketch.kernel),
       sketch.guesses_types ? "the types among its template arguments" : ""});
  if (!sketch.dtype.empty()) add({"dtype = " + toml_string(sketch.dtype)});
  if (!trim(request.flags).empty())
    add({"flags = " + toml_string(flags_in_job(request, own.flags))});
  const bool has_axes = sketch.axes != own.axes;
  if (has_axes)
    add({fmt::format(R"(axes = ["{}"])", join(sketch.axes, "\", \"")),
         "these look like the problem's dimensions"});
  add({fmt::format(R"({} = ["{}"])", has_axes ? "shapes" : "sizes", plausible_shape(sketch)),
       "list those that you run"});
  add({"arguments = ["});
  for (const Sketch::Line& line : sketch.arguments) add(line, "  ");
  add({"]"});
  const auto constants = mapped(own.arguments, [&](const Operand& each) {
    return fmt::format(R"({{ name = "{}" }})", own.variables.at(each.name));
  });
  if (!constants.empty())
    add({fmt::format("constants = [{}]", join(constants, ", ")),
         R"(host code fills these. They are random here, or take file = "x.npy")"});

  text += '\n';
  if (!sketch.text.launch.line.empty())
    add({comment_line("The file launches it as " + sketch.text.launch.line)});
  for (const Sketch::Line& line : sketch.launch) add(line);

  text +=
      "\n# This trusts the default config. A check, such as \"c = a + b\", or a simpler kernel "
      "proves more.\n";
  for (const KernelDeclaration& other : own.call.source.kernels) {
    if (other.name != kernel.name && mapped(other.parameters, &DeclaredParameter::type) ==
                                         mapped(kernel.parameters, &DeclaredParameter::type))
      add({fmt::format(
          R"(# With the same arguments: reference = {{ kernel = "{}{}", block = ..., grid = ... }})",
          other.name, other.template_parameters.empty() ? "" : "<...>")});
  }
  add({R"(reference = { config = "default" })"});
  if (!sketch.space.empty()) add({"\n[space]  # The first value of each makes the default config"});
  for (const Sketch::Knob& knob : sketch.space) {
    const auto values =
        mapped(knob.values, [](std::int64_t value) { return std::to_string(value); });
    add({fmt::format("{} = [{}]", knob.name, join(values, ", ")), knob.guess});
  }
  return text;
}

std::size_t guesses_in(std::string_view job_text) {
  return std::ranges::count_if(
      split(job_text, '\n'), [](const std::string& line) { return line.starts_with(guess_mark); });
}

}  // namespace vectune
