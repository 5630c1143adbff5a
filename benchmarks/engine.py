"""`stats_engine.run` beside its peers: `python -m benchmarks.engine [FAMILY ...]`.

Prints a Markdown table for each family, and exits with 1 if an answer disagrees or a target is
missed.
"""

import importlib
import pkgutil
import sys

from benchmarks import families
from benchmarks.race import race


def main(wanted: list[str]) -> int:
    held = []
    for family in wanted or [module.name for module in pkgutil.iter_modules(families.__path__)]:
        print("\n| Work | Rows | rocservice | Peer | Its time | Ratio | Target |")
        print("| --- | ---: | ---: | --- | ---: | ---: | ---: |")
        races = importlib.import_module(f"{families.__name__}.{family}").RACES
        held += [holds for each in races for holds in race(*each)]
    return 0 if all(held) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
