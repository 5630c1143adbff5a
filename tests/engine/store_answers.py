"""Store the answers of each method version that has none yet. Stored files never change."""

from pathlib import Path

import stats_engine
from stats_engine.example import example_table

if __name__ == "__main__":
    for method in stats_engine.METHODS.values():
        path = Path(__file__).parent / "stored" / f"{method.name}-{method.version}.jsonl"
        short_curves = {"max_points": 10} if "max_points" in method.options.model_fields else {}
        specs = [
            spec | {"options": spec.get("options", {}) | short_curves} for spec in method.examples
        ]
        if not path.exists():
            answers = (stats_engine.run(example_table(), spec).to_json() for spec in specs)
            path.write_bytes(b"\n".join(answers) + b"\n")
