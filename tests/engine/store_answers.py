"""Store the answers of each method version that has none yet. Stored files never change."""

import sys
from pathlib import Path

import stats_engine

if __name__ == "__main__":
    for name in sys.argv[1:] or stats_engine.METHODS:
        method = stats_engine.METHODS[name]
        path = Path(__file__).parent / "stored" / f"{method.name}-{method.version}.jsonl"
        short_curves = {"max_points": 10} if "max_points" in method.options.model_fields else {}
        specs = [
            spec | {"options": spec.get("options", {}) | short_curves} for spec in method.examples
        ]
        if not path.exists():
            frame = method.example_table()
            answers = (stats_engine.run(frame, spec).to_json() for spec in specs)
            path.write_bytes(b"\n".join(answers) + b"\n")
