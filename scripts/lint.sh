#!/usr/bin/env bash
# Runs every linter on the tracked files. It needs the build folder that scripts/test.sh leaves.

source "$(dirname "$0")/lib/common.sh"
source scripts/lib/packages.sh

venv=.tools/lint
compile_database=$VECTUNE_BUILD_DIR/compile_commands.json
failed=()

# check NAME COMMAND...: runs it through xargs on the files on stdin. A failure stops no other.
check() {
  say "$1"
  xargs -0 --no-run-if-empty "${@:2}" || failed+=("$1")
}

tracked() { git ls-files -z -- "$@"; }

# The linker would silently take one type's destructor for the other's, in a build with no inlining.
types_defined_twice() {
  tracked 'tuner/*.hpp' 'db/*.hpp' 'src/*.hpp' templates/launch/shape.cuh 'templates/probe/*' |
    xargs -0 grep -ohP '^(struct|class|enum class) \K\w+(?= [{:])' | sort | uniq -d
}

# What a kind of op needs belongs in its description.
families_included_outside() {
  tracked 'tuner/*' 'db/*' 'src/*' ':!tuner/families/*' |
    xargs -0 grep -lE '#include "tuner/families/\w+/' || true
}

[[ -f $compile_database ]] || die "$compile_database is missing: run scripts/test.sh first"
install_packages git clang-format clang-tidy shellcheck python3-venv
git rev-parse --git-dir >/dev/null
[[ -x $venv/bin/pip ]] || python3 -m venv "$venv"
"$venv/bin/pip" install --quiet --disable-pip-version-check ruff==0.14.0 mypy==1.18.2

check clang-format clang-format --dry-run -Werror < <(tracked '*.cpp' '*.hpp' '*.cu' '*.cuh')
twice=$(types_defined_twice)
[[ -z $twice ]] || failed+=("types that two headers define ($twice)")
outside=$(families_included_outside)
[[ -z $outside ]] || failed+=("includes of a family's folder ($outside)")
check shellcheck shellcheck --external-sources --source-path=SCRIPTDIR < <(tracked '*.sh' .ci/run)
check "ruff check" "$venv/bin/ruff" check < <(tracked '*.py')
check "ruff format" "$venv/bin/ruff" format --check < <(tracked '*.py')
# The strict mode is set in pyproject.toml: --strict would override its one exception.
check mypy "$venv/bin/mypy" < <(tracked '*.py' ':!tests/')
say clang-tidy
# An edit since the build may have added a source.
cmake -S . -B "$VECTUNE_BUILD_DIR" >/dev/null
"$venv/bin/python" scripts/lib/tidy.py "$VECTUNE_BUILD_DIR" || failed+=(clang-tidy)

((${#failed[@]} == 0)) || die "these linters found faults: ${failed[*]}"
