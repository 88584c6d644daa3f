"""Runs each entry and dtype in a forked process, so that a crash or a hang costs only that one."""

import contextlib
import multiprocessing
import os
import signal
import tempfile
import warnings
from dataclasses import dataclass
from multiprocessing.connection import wait

from comparison import compare
from samples import aspects

SECONDS_FOR_ONE = 900


@dataclass(frozen=True)
class Outcome:
    name: str
    dtype: str
    aspect: str
    runs_on: str
    """It is "foothill", "cpu" if torch_npu falls back on that, or "nothing" if no operator is called."""
    agreeing: int
    failures: list
    """For each sample that does not agree, which it is and why."""
    has_crashed: bool = False


class Watcher:
    """Sees where the work runs, from the call log of FOOTHILL_TRACE and from torch_npu's warning."""

    def __init__(self, log):
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
        self._log = log.fileno()
        self.calls_foothill = False
        self.falls_back = set()
        """The aspects in which it did. torch_npu warns only once of each operator."""

    @contextlib.contextmanager
    def __call__(self, aspect):
        start = os.fstat(self._log).st_size
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                yield
            finally:
                text = os.pread(self._log, os.fstat(self._log).st_size - start, start)
                self.calls_foothill |= b"] aclnn" in text
                if "to run on the CPU" in f"{text}{[each.message for each in caught]}":
                    self.falls_back.add(aspect)


def work(name, dtype, connection):
    signal.alarm(SECONDS_FOR_ONE)
    with tempfile.TemporaryFile() as log:
        watcher = Watcher(log)
        for aspect in aspects(name, dtype):
            watcher.calls_foothill = False
            agreeing, failures = compare(name, dtype, aspect, watcher)
            # An entry that fails before any call may fail for want of an operator.
            runs_on = "foothill" if watcher.calls_foothill or failures else "nothing"
            runs_on = "cpu" if watcher.falls_back else runs_on
            connection.send(Outcome(name, dtype, aspect, runs_on, agreeing, failures))
    os._exit(0)  # torch_npu's exit handlers take longer than most entries


def outcomes(tasks, jobs):
    """Gives a list of outcomes for each task, a name and a dtype, as it ends."""
    context = multiprocessing.get_context("fork")
    waiting, running = list(reversed(tasks)), {}
    while waiting or running:
        while waiting and len(running) < jobs:
            task = waiting.pop()
            receiver, sender = context.Pipe(duplex=False)
            with sender:
                process = context.Process(target=work, args=(*task, sender), daemon=True)
                process.start()
            running[receiver] = task, process, []
        for receiver in wait(list(running)):
            task, process, received = running[receiver]
            try:
                received.append(receiver.recv())
            except EOFError:
                del running[receiver]
                process.join()
                code = process.exitcode
                death = [("a crash", signal.strsignal(-code) if code < 0 else f"exit status {code}")]
                lost = aspects(*task)[len(received) :]
                yield received + [Outcome(*task, aspect, "foothill", 0, death, True) for aspect in lost]
