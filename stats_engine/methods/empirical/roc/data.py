"""The data of `roc`."""

from stats_engine.data.samples import BinaryData


class RocData(BinaryData):
    roles = ("group", "cluster")
