"""A hint that numba lacks: start loading memory that a kernel will soon need."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

BYTES, WORD = ir.IntType(8).as_pointer(), ir.IntType(32)
FOR_READING, KEEP_CLOSE, DATA = WORD(0), WORD(3), WORD(1)


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Call it in a @kernel, with the flat index of an item of a contiguous array."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        offset = context.cast(builder, arguments[1], index, types.intp)
        address = builder.bitcast(builder.gep(data, [offset]), BYTES)
        kind = ir.FunctionType(ir.VoidType(), [BYTES, WORD, WORD, WORD])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [address, FOR_READING, KEEP_CLOSE, DATA])

    return types.void(array, index), generate
