"""How long a report of 1, 10 and 50 analyses takes in each format, at first and made again.

python -m benchmarks.reports
"""

import time
from itertools import cycle
from typing import Any

import stats_engine
from analyses.importing import Table, Upload, read_table
from analyses.reports.documents import FORMATS, report
from analyses.reports.documents.images import RECENT
from stats_engine.example import example_table

SIZES = (1, 10, 50)


def answers_on(table: Table) -> list[dict[str, Any]]:
    """Its methods in turn. Each round has its own confidence level, so few figures repeat."""
    names = [m.name for m in stats_engine.METHODS.values() if m.example_table is example_table]
    methods = cycle(dict.fromkeys(["compare", *names]))
    answers = []
    for place, name in zip(range(max(SIZES)), methods, strict=False):
        example = stats_engine.METHODS[name].examples[0]
        options = example.get("options", {}) | {"level": (99 - place // 10) / 100}
        spec = table.spec(example | {"options": options})
        answers.append(stats_engine.run(table.frame, spec).to_dict())
    return answers


def main() -> None:
    table = read_table([Upload("example.csv", example_table().to_csv(index=False).encode())])
    answers = answers_on(table)
    for file_format, each in FORMATS.items():
        report(answers[:1], file_format, table=table)  # starts the process that draws
        for size in SIZES:
            RECENT.forget()
            seconds = []
            for _ in range(2):
                start = time.perf_counter()
                report(answers[:size], file_format, table=table)
                seconds.append(time.perf_counter() - start)
            print("{:4} {:2} analyses {:5.1f} s, again {:4.1f} s".format(each.name, size, *seconds))


if __name__ == "__main__":
    main()
