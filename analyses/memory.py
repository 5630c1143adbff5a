"""Allocators keep what was freed, each thread its own, so large jobs in a row would add up."""

import ctypes
import gc
import platform

import pyarrow as pa

WORTHWHILE_CELLS = 5_000_000
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # glibc's names
LARGEST_KEPT_BLOCK = 8_000_000


def give_back() -> None:
    """Return freed memory to the system, and from now on every large block as it is freed."""
    gc.collect()
    pa.default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":
        glibc = ctypes.CDLL(None)
        glibc.mallopt(M_MMAP_THRESHOLD, LARGEST_KEPT_BLOCK)
        glibc.mallopt(M_TRIM_THRESHOLD, 2 * LARGEST_KEPT_BLOCK)
        glibc.malloc_trim(0)
