"""Steps that Numba does not compile well by itself, written in LLVM's portable instructions."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from aanspark.kernels.intrinsics import emit_prefetch, intrinsic

WIDTH = 64
"""Columns in a row of weights: the number of tags, rounded up to a cache line."""


def _vector(bits: int) -> ir.VectorType:
    return ir.VectorType(ir.IntType(bits), WIDTH)


@intrinsic
def best_column(_: Any, weights: Any, rows: Any) -> Any:
    """`weights[list(rows)].sum(axis=0).argmax()`, for contiguous int8 and a tuple of rows."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> Any:
        data = context.make_array(weights)(context, builder, arguments[0]).data
        total = ir.Constant(_vector(16), None)
        for row in cgutils.unpack_tuple(builder, arguments[1]):
            first = builder.gep(data, [builder.mul(row, row.type(WIDTH))])
            scores = builder.load(builder.bitcast(first, _vector(8).as_pointer()), align=1)
            total = builder.add(total, builder.sext(scores, _vector(16)))
        # With the column in the low bits of its score, one maximum finds both.
        shifted = builder.shl(builder.sext(total, _vector(32)), _vector(32)([6] * WIDTH))
        ranked = builder.or_(shifted, _vector(32)([63 - column for column in range(WIDTH)]))
        maximum = cgutils.get_or_insert_function(
            builder.module,
            ir.FunctionType(ir.IntType(32), [_vector(32)]),
            f"llvm.vector.reduce.smax.v{WIDTH}i32",
        )
        best = builder.not_(builder.call(maximum, [ranked]))
        return builder.zext(builder.and_(best, best.type(63)), ir.IntType(64))

    return types.int64(weights, rows), generate


@intrinsic
def prefetch_rows(_: Any, matrix: Any, rows: Any) -> Any:
    """Start to bring a tuple of rows of a contiguous matrix into the cache, without waiting."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> Any:
        array = context.make_array(matrix)(context, builder, arguments[0])
        width = builder.extract_value(array.shape, 1)
        for row in cgutils.unpack_tuple(builder, arguments[1]):
            emit_prefetch(builder, builder.gep(array.data, [builder.mul(row, width)]))
        return context.get_dummy_value()

    return types.void(matrix, rows), generate
