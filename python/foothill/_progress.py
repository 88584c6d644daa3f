"""Runs a build, and shows its steps if it is long and somebody is watching."""

import os
import re
import subprocess
import sys
import threading

QUIET_SECONDS = 2.0
STEP = re.compile(r"\[[\w ]+ \d+/\d+\] ")


def _quiet_seconds() -> float:
    if chosen := os.environ.get("FOOTHILL_PROGRESS", "").strip():
        return threading.TIMEOUT_MAX if chosen.lower() in ("0", "off", "false") else 0
    is_watched = os.isatty(2) or "ipykernel" in sys.modules
    return QUIET_SECONDS if is_watched else threading.TIMEOUT_MAX


def run_with_progress(command: list[str], title: str) -> tuple[list[str], str]:
    """Returns the lines that announce steps, and all else that the command printed."""
    steps: list[str] = []
    rest: list[str] = []
    unshown = [f"{title}\n"]
    mutex, is_long = threading.Lock(), threading.Event()

    def show() -> None:
        with mutex:
            is_long.set()
            if steps:
                print(*unshown, sep="", end="", file=sys.stderr, flush=True)
                unshown.clear()

    timer = threading.Timer(_quiet_seconds(), show)
    timer.daemon = True
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
    ) as process:
        try:
            timer.start()
            for line in process.stdout or ():
                if not STEP.match(line):
                    rest.append(line)
                    continue
                with mutex:
                    steps.append(line)
                    unshown.append(line)
                if is_long.is_set():
                    show()
        except BaseException:  # such as KeyboardInterrupt
            process.kill()
            raise
        finally:
            timer.cancel()
    return steps, "".join(rest)
