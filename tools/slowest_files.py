"""Prints the ten objects that took longest to compile, from the Ninja logs that it is given."""

import sys
from pathlib import Path


def main(logs: list[Path]) -> None:
    seconds: dict[Path, float] = {}
    for log in logs:
        for line in log.read_text().splitlines()[1:]:
            start, end, _, output, _ = line.split("\t")
            if output.endswith(".o") and not output.startswith("/"):
                seconds[log.parent / output] = (int(end) - int(start)) / 1000
    for path in sorted(seconds, key=lambda each: -seconds[each])[:10]:
        print(f"{seconds[path]:6.1f} s  {path}")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]])
