"""The `foothill` command, which is the toolkit's own program."""

import os
import signal
import sys

from foothill._toolkit import COMMAND


def main() -> None:
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):  # by Python, and that would be inherited
        signal.signal(ignored, signal.SIG_DFL)
    arguments = sys.argv[1:]
    if arguments[:1] == ["info"]:
        arguments.insert(1, f"--python={sys.executable}")
    os.execv(COMMAND, [str(COMMAND), *arguments])


if __name__ == "__main__":
    main()
