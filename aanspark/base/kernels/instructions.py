"""The compiled versions of the functions in `intrinsics`, which says what each one does.

They are written in LLVM's portable vector instructions, which LLVM turns into the SIMD instructions
of whichever processor it runs on. The functions here run while a kernel is being compiled: they
emit instructions, and do not compute values. Importing this module registers them with numba.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from aanspark.base.kernels import intrinsics
from aanspark.base.kernels.intrinsics import WIDTH

_WORD = ir.IntType(64)
_BYTES, _SHORTS, _INTS = (ir.VectorType(ir.IntType(bits), WIDTH) for bits in (8, 16, 32))
_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)


class _Emitter:
    """Emit the instructions for one call of an intrinsic.

    Its methods take an array as a pair of its numba type and its LLVM value.
    """

    def __init__(self, context: Any, builder: ir.IRBuilder) -> None:
        self.context, self.ir = context, builder

    def address(self, array: Any, row: Any, kind: ir.Type, rows: int = 0) -> Any:
        """Return the address of `array[row]` as a pointer to `kind`.

        With bounds checks on, also check that `rows` rows from there lie within the array.
        """
        view = self.context.make_array(array[0])(self.context, self.ir, array[1])
        if rows and self.context.enable_boundscheck:
            for index in (row, self.ir.add(row, _WORD(rows - 1))):
                length = self.ir.extract_value(view.shape, 0)
                cgutils.do_boundscheck(self.context, self.ir, index, length)
        indices = [row, *[_WORD(0)] * (array[0].ndim - 1)]
        first = cgutils.get_item_pointer(self.context, self.ir, array[0], view, indices)
        return self.ir.bitcast(first, kind.as_pointer())

    def load(self, array: Any, row: Any, kind: ir.Type = _BYTES, rows: int = WIDTH) -> Any:
        """Load a value of type `kind`, which covers `rows` rows, from `array[row]` onwards."""
        return self.ir.load(self.address(array, row, kind, rows), align=1)

    def repeated(self, value: Any) -> Any:
        """Return a vector that has the value in each of its `WIDTH` lanes."""
        first = self.ir.insert_element(ir.VectorType(value.type, WIDTH)(None), value, _WORD(0))
        return self.ir.shuffle_vector(first, first, _INTS(None))

    def bits(self, left: Any, comparison: str, right: Any) -> Any:
        """Compare two vectors lane by lane, and return the results as the bits of one integer."""
        return self.ir.bitcast(self.ir.icmp_unsigned(comparison, left, right), _WORD)

    def call(self, name: str, result: ir.Type, *arguments: Any) -> Any:
        """Call one of LLVM's built-in functions."""
        kind = ir.FunctionType(result, [argument.type for argument in arguments])
        return self.ir.call(cgutils.get_or_insert_function(self.ir.module, kind, name), arguments)


def _compile_as(plain: Callable[..., Any], result: Any, write: Callable[..., Any]) -> None:
    """Tell numba to compile calls of the function `plain` to the instructions that `write` emits.

    `result` is the numba type that it returns, or None for the type of its first argument. Integer
    arguments are converted to 64 bits.
    """

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> Any:
        pairs = zip(signature.args, values, strict=True)
        arguments = [pair if isinstance(pair[0], types.Array) else pair[1] for pair in pairs]
        value = write(_Emitter(context, builder), *arguments)
        return context.get_dummy_value() if result == types.void else value

    def typer(*given: Any) -> Any:
        kinds = [types.int64 if isinstance(kind, types.Integer) else kind for kind in given]
        return (result or kinds[0])(*kinds)

    extending.type_callable(plain)(lambda _context: wraps(plain)(typer))
    extending.lower_builtin(plain, types.VarArg(types.Any))(generate)


def _places_of(code: _Emitter, data: Any, position: Any, byte: Any) -> Any:
    repeated = code.repeated(code.ir.trunc(byte, _BYTES.element))
    return code.bits(code.load(data, position), "==", repeated)


def _common_prefix(code: _Emitter, left: Any, start: Any, right: Any, right_start: Any) -> Any:
    differences = code.bits(code.load(left, start), "!=", code.load(right, right_start))
    return code.ir.cttz(differences, cgutils.false_bit)


def _copy_bytes(code: _Emitter, source: Any, start: Any, target: Any, target_start: Any) -> None:
    address = code.address(target, target_start, _BYTES, WIDTH)
    code.ir.store(code.load(source, start), address, align=1)


def _best_column(code: _Emitter, weights: Any, rows: Any) -> Any:
    total = _SHORTS(None)
    for row in cgutils.unpack_tuple(code.ir, rows):
        total = code.ir.add(total, code.ir.sext(code.load(weights, row, rows=1), _SHORTS))
    # Put 63 - column in the low six bits of each score. One maximum then finds the best score
    # and, among ties, the first column.
    shifted = code.ir.shl(code.ir.sext(total, _INTS), _INTS([6] * WIDTH))
    ranked = code.ir.or_(shifted, _INTS([63 - column for column in range(WIDTH)]))
    best = code.ir.not_(code.call(f"llvm.vector.reduce.smax.v{WIDTH}i32", _INTS.element, ranked))
    return code.ir.zext(code.ir.and_(best, best.type(63)), _WORD)


def _add_multiples(
    code: _Emitter, sums: Any, row: Any, matrix: Any, rows: Any, factors: Any, start: Any, stop: Any
) -> None:
    """Keep the sum in registers. numba's own loop would load and store it for each row."""
    builder = code.ir
    total = cgutils.alloca_once_value(builder, code.load(sums, row, _FLOATS, 1))
    with cgutils.for_range_slice(builder, start, stop, _WORD(1)) as (cell, _):
        matrix_row = builder.zext(
            code.load(rows, cell, ir.IntType(rows[0].dtype.bitwidth), 1), _WORD
        )
        values = code.load(matrix, matrix_row, _FLOATS, 1)
        factor = code.repeated(code.load(factors, cell, _FLOATS.element, 1))
        added = code.call(f"llvm.fmuladd.v{WIDTH}f32", _FLOATS, factor, values, builder.load(total))
        builder.store(added, total)
    builder.store(builder.load(total), code.address(sums, row, _FLOATS), align=1)


def _prefetch(code: _Emitter, array: Any, rows: Any) -> None:
    for_reading, keep_close, is_data = map(cgutils.int32_t, (0, 3, 1))
    for row in [rows] if rows.type == _WORD else cgutils.unpack_tuple(code.ir, rows):
        address = code.address(array, row, _BYTES.element)
        code.call("llvm.prefetch.p0", ir.VoidType(), address, for_reading, keep_close, is_data)


def _borrowed(code: _Emitter, array: Any) -> Any:
    """Clear the pointer to the reference count, so that numba counts nothing for this view."""
    view = code.context.make_array(array[0])(code.context, code.ir, array[1])
    view.meminfo = cgutils.get_null_value(view.meminfo.type)
    return view._getvalue()


_compile_as(
    intrinsics.load_word,
    types.uint64,
    lambda code, data, position: code.load(data, position, _WORD, 8),
)
_compile_as(intrinsics.bit_count, types.int64, lambda code, bits: code.ir.ctpop(bits))
_compile_as(
    intrinsics.lowest_bit, types.int64, lambda code, bits: code.ir.cttz(bits, cgutils.false_bit)
)
_compile_as(intrinsics.places_of, types.int64, _places_of)
_compile_as(intrinsics.common_prefix, types.int64, _common_prefix)
_compile_as(intrinsics.copy_bytes, types.void, _copy_bytes)
_compile_as(intrinsics.best_column, types.int64, _best_column)
_compile_as(intrinsics.add_multiples, types.void, _add_multiples)
_compile_as(intrinsics.prefetch, types.void, _prefetch)
_compile_as(intrinsics.borrowed, None, _borrowed)
