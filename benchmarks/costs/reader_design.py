"""`reader_design`, on the tables of `mrmc`."""

from benchmarks.costs.layouts import Analysis
from benchmarks.costs.mrmc import readings

ANALYSES = [
    Analysis("reader_design", readings(), {}),
    Analysis("reader_design", readings(clustered=True), {}),
]
