"""How kernels are compiled, and the arrays that they take.

Kernels are serial and release the GIL; the driver's threads run them side by side. They never
use `fastmath`, so sums keep their order and results are the same on every processor.
"""

import hashlib
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import platformdirs
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Counts = NDArray[np.int32]
Positions = NDArray[np.uint32]  # unsigned, which spares numba its check for negative indices

Function = TypeVar("Function", bound=Callable[..., Any])


@cache
def _cache_folder(package: Path) -> str | None:
    """Named after the source of every kernel that one in `package` may call.

    By itself, numba overlooks a changed callee in another file.
    """
    paths = sorted({*package.glob("*.py"), *Path(__file__).parent.glob("*.py")})
    sources = (path.read_bytes() for path in paths)
    digest = hashlib.sha256(b"".join(text for text in sources if b"@kernel" in text)).hexdigest()
    folder = Path(numba.config.CACHE_DIR or platformdirs.user_cache_dir("rocservice"), digest[:16])
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return str(folder) if os.access(folder, os.W_OK) else None


def kernel(function: Function) -> Function:
    """Compile on first use, and keep the machine code on disk where there is a place for it."""
    compiled = numba.njit(function, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
    folder = _cache_folder(Path(function.__code__.co_filename).parent)
    if folder and not numba.config.DISABLE_JIT:
        # numba has one setting for the whole process, and reads it at this moment alone.
        callers_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, folder
        compiled.enable_caching()
        numba.config.CACHE_DIR = callers_folder
    return cast(Function, compiled)
