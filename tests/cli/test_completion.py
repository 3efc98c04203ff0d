"""Shell completion, as it is installed."""

# ruff: noqa: F811

import pytest
from installed import installed_program, prefix, run  # noqa: F401


def complete(prefix, line):
    """What bash offers at the end of `line`, whose words are split at single spaces."""
    script = """
        source "$1"; shift
        COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        function=$(complete -p vectune | sed 's/.*-F //; s/ .*//')
        "$function"; echo "${COMPREPLY[@]}"
    """
    file = prefix / "share/bash-completion/completions/vectune"
    return run("bash", "-uc", script, "bash", file, *line.split(" ")).split()


@pytest.mark.parametrize(
    ("line", "offers"),
    [
        ("vectune tu", "tune"),
        ("vectune --v", "--version"),
        ("vectune db du", "dump"),
        ("vectune db dump --w", "--winners"),
        ("vectune db de", "delete"),
        ("vectune db delete --st", "--stale"),
        ("vectune db delete --cache ", "cold warm clean stream fed"),
        ("vectune db delete --op ax", "axpy"),
        ("vectune tune job.toml --dtype f32 --dr", "--dry-run"),
        ("vectune export --ou", "--output"),
        ("vectune export --strict --sel", "--self-test"),
        ("vectune tune --dtype ", "f16 bf16 f32 f64 i32"),
        ("vectune tune --dtype f16,b", "f16,bf16"),
        ("vectune tune --cache = w", "warm"),
        ("vectune tune --cache =", "cold warm clean stream fed"),
        ("vectune tune --op su", "sum_rows sum"),
        ("vectune export --format g", "gpumode"),
        ("vectune tune --budget ", ""),
        ("vectune tune --db ", ""),
        ("vectune tune ", ""),
        ("vectune nonsense --", ""),
        ("./missing/vectune ", ""),
    ],
)
def test_completion(prefix, line, offers):
    assert complete(prefix, line) == offers.split()


def test_completion_reads_the_help_of_newer_cli11(prefix, tmp_path):
    program = tmp_path / "vectune"
    program.write_text("""#!/bin/sh
[ "$1" = --help ] && exec cat <<END
SUBCOMMANDS:
  paint                       A command whose description
                              wraps
END
cat <<END
OPTIONS:
  -h,     --help              Print this help message and exit
          --colour NAME Excludes: --plain
                              red (the default), green,
                              blue
          --plain             The opposite of
                              --colour
END
""")
    program.chmod(0o755)
    assert complete(prefix, f"{program} ") == ["paint"]
    assert complete(prefix, f"{program} paint -") == ["-h", "--help", "--colour", "--plain"]
    assert complete(prefix, f"{program} paint --colour ") == ["red", "green", "blue"]
