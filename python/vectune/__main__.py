"""The `vectune` command."""

import os
import signal
import sys

from ._program import PROGRAM, environment


def main() -> None:
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):  # By Python, and so by what it becomes.
        signal.signal(ignored, signal.SIG_DFL)
    os.execve(PROGRAM, ["vectune", *sys.argv[1:]], environment())


if __name__ == "__main__":
    main()
