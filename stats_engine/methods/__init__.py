"""One package for each method, in a folder for each family."""

import importlib
import pkgutil


def register_all() -> None:
    """A method registers itself when its module is imported."""
    for module in pkgutil.walk_packages(__path__, f"{__name__}."):
        importlib.import_module(module.name)
