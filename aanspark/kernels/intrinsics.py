"""Steps of kernels that look at many bytes at once, in LLVM's portable instructions.

None checks its bounds: an array must go on for 64 bytes after the last position used.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

# Kernels call an intrinsic without its first parameter, which type checkers cannot know.
intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = extending.intrinsic

PADDING = b"\n" * 64

_BYTES = ir.VectorType(ir.IntType(8), 64)
_BITS = ir.IntType(64)


def _address(context: Any, builder: Any, kind: Any, array: Any, position: Any) -> Any:
    first = builder.gep(context.make_array(kind)(context, builder, array).data, [position])
    return builder.bitcast(first, _BYTES.as_pointer())


@intrinsic
def load_word(_typing: Any, data: Any, position: Any) -> Any:
    """The eight bytes from `position`, as one integer."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, data, *arguments)
        return builder.load(builder.bitcast(address, _BITS.as_pointer()), align=1)

    return types.uint64(data, types.int64), generate


@intrinsic
def places_of(_typing: Any, data: Any, position: Any, byte: Any) -> Any:
    """A bit for each of the 64 bytes from `position`, set where it equals the constant `byte`."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        found = builder.load(_address(context, builder, data, *arguments[:2]), align=1)
        wanted = ir.Constant(_BYTES, [byte.literal_value] * 64)
        return builder.bitcast(builder.icmp_unsigned("==", found, wanted), _BITS)

    if not isinstance(byte, types.IntegerLiteral):
        return None
    return types.int64(data, types.int64, byte), generate


@intrinsic
def common_prefix(_typing: Any, left: Any, left_start: Any, right: Any, right_start: Any) -> Any:
    """For how many bytes, up to 64, the two are the same."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        ours = builder.load(_address(context, builder, left, *arguments[:2]), align=1)
        theirs = builder.load(_address(context, builder, right, *arguments[2:]), align=1)
        differences = builder.bitcast(builder.icmp_unsigned("!=", ours, theirs), _BITS)
        return builder.cttz(differences, cgutils.false_bit)

    return types.int64(left, types.int64, right, types.int64), generate


@intrinsic
def copy_bytes(_typing: Any, source: Any, start: Any, target: Any, target_start: Any) -> Any:
    """Copy 64 bytes."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        found = builder.load(_address(context, builder, source, *arguments[:2]), align=1)
        builder.store(found, _address(context, builder, target, *arguments[2:]), align=1)
        return context.get_dummy_value()

    return types.void(source, types.int64, target, types.int64), generate


def emit_prefetch(builder: Any, address: Any) -> None:
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    for_reading, keep_close, is_data = map(cgutils.int32_t, (0, 3, 1))
    address = builder.bitcast(address, cgutils.voidptr_t)
    builder.call(function, [address, for_reading, keep_close, is_data])


@intrinsic
def prefetch(_typing: Any, array: Any, position: Any) -> Any:
    """Start to bring an element into the cache, without waiting for it."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        emit_prefetch(builder, _address(context, builder, array, *arguments))
        return context.get_dummy_value()

    return types.void(array, types.int64), generate


@intrinsic
def bit_count(_typing: Any, _bits: Any) -> Any:
    return types.int64(types.int64), lambda _c, builder, _s, arguments: builder.ctpop(arguments[0])


@intrinsic
def lowest_bit(_typing: Any, _bits: Any) -> Any:
    """The number of the lowest bit that is set, or 64."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.false_bit)

    return types.int64(types.int64), generate


@intrinsic
def borrowed(_: Any, array: Any) -> Any:
    """A kernel's argument as a view that is not reference-counted.

    Where a kernel hands arrays to steps that branch, Numba otherwise counts references at every
    token, with slow atomic instructions.
    """

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> Any:
        view = context.make_array(array)(context, builder, arguments[0])
        view.meminfo = cgutils.get_null_value(view.meminfo.type)
        return view._getvalue()

    return array(array), generate
