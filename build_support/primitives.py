"""The Cython definitions of the types and functions in amdgpu_core/support/native.py."""

import platform

PRIMITIVES_MODULE = "amdgpu_core.support.native"
# Python maps each arena separately, and an arena is half a huge page. This maps two at a time, and keeps the address of
# the second in `context`. Python's own function unmaps them.
_HUGE_PAGE_ARENAS = """
from libc.stdlib cimport calloc
from posix cimport mman
cdef extern from "Python.h":
    ctypedef struct PyObjectArenaAllocator:
        void *ctx
        void *(*alloc)(void *, size_t) noexcept
    void PyObject_GetArenaAllocator(PyObjectArenaAllocator *)
    void PyObject_SetArenaAllocator(PyObjectArenaAllocator *)
cdef inline void *allocate_arena(void *context, size_t size) noexcept:
    cdef char **spare = <char **>context
    cdef char *memory = spare[0]
    cdef bint is_arena = size == 1 << 20
    if is_arena and memory:
        spare[0] = NULL
        return memory
    memory = <char *>mman.mmap(
        NULL, size << is_arena, mman.PROT_READ | mman.PROT_WRITE, mman.MAP_PRIVATE | mman.MAP_ANONYMOUS, -1, 0
    )
    if memory == <char *>mman.MAP_FAILED:
        return NULL
    if is_arena:
        mman.madvise(memory, 2 * size, mman.MADV_HUGEPAGE)
        spare[0] = memory + size
    return memory
cdef inline void use_huge_pages() noexcept:
    cdef PyObjectArenaAllocator allocator
    PyObject_GetArenaAllocator(&allocator)
    if not allocator.ctx:
        allocator.ctx, allocator.alloc = calloc(1, sizeof(char *)), allocate_arena
        if allocator.ctx:
            PyObject_SetArenaAllocator(&allocator)
        advise_malloc_heap()
"""
# Larger objects come from malloc. This makes it keep an untouched block of huge pages, and allocate them from there.
_ADVISE_MALLOC_HEAP = """
from libc.stdlib cimport free, malloc
from posix cimport mman
cdef extern from "malloc.h":
    int M_MMAP_THRESHOLD, M_TRIM_THRESHOLD
    int mallopt(int, int)
cdef inline void advise_malloc_heap() noexcept:
    mallopt(M_MMAP_THRESHOLD, 32 << 20)
    mallopt(M_TRIM_THRESHOLD, 64 << 20)
    cdef void *block = malloc(31 << 20)
    if block:
        mman.madvise(<void *>(<size_t>block + 0xFFFF >> 16 << 16), 30 << 20, mman.MADV_HUGEPAGE)
        free(block)
"""
_USE_HUGE_PAGES = (
    _ADVISE_MALLOC_HEAP + _HUGE_PAGE_ARENAS
    if platform.libc_ver()[0] == "glibc"
    else "cdef inline void use_huge_pages() noexcept: pass"
)
_HAS_COMMON_BITS = """
cdef extern from "Python.h":
    ctypedef unsigned int digit
    ctypedef struct PyLongExport:
        long long value
        unsigned char negative
        Py_ssize_t ndigits
        const void *digits
    int PyLong_Export(object, PyLongExport *) except -1
    void PyLong_FreeExport(PyLongExport *)
cdef inline bint has_common_bits(object left, object right) except -1:
    cdef PyLongExport first, second
    cdef digit common = 0
    cdef Py_ssize_t index
    PyLong_Export(left, &first)
    PyLong_Export(right, &second)
    cdef bint has_digits = first.digits and second.digits and not (first.negative or second.negative)
    for index in range(min(first.ndigits, second.ndigits) if has_digits else 0):
        common |= (<const digit *>first.digits)[index] & (<const digit *>second.digits)[index]
    PyLong_FreeExport(&first)
    PyLong_FreeExport(&second)
    return common != 0 if has_digits else left & right != 0
"""
PRIMITIVES = f"""
from cpython.buffer cimport PyBuffer_Release, PyObject_GetBuffer
from libc.string cimport memchr, memcmp, memcpy
from cpython.object cimport PyObject
cdef extern from "Python.h":
    void *borrow_item "PySequence_Fast_GET_ITEM"(PyObject *sequence, Py_ssize_t index)
cdef extern from *:
    '''
    #ifndef __GNUC__
    #define __builtin_prefetch(address)
    #endif
    '''
    void __builtin_prefetch(void *)
ctypedef long long i64
ctypedef const unsigned char *Chars
ctypedef unsigned char *Buffer
ctypedef i64 *Words
cdef inline void prefetch_item(list items, i64 index) noexcept:
    if <size_t>index < <size_t>len(items):
        __builtin_prefetch(borrow_item(<PyObject *>items, index))
cdef inline Words as_words(bytearray storage) noexcept:
    return <Words><Buffer>storage
cdef inline i64 wrap_i64(i64 value) noexcept:
    return value
cdef inline i64 find_byte(Chars chars, i64 byte, i64 start, i64 end) noexcept:
    cdef Chars match = <Chars>memchr(chars + start, <int>byte, end - start)
    return match - chars if match else -1
cdef inline i64 count_byte(Chars chars, unsigned char byte, i64 start, i64 end) noexcept:
    cdef i64 count = 0, index
    cdef unsigned char chunk_count
    while start + 128 <= end:  # the C compiler vectorizes a loop of a constant length with a one-byte sum
        chunk_count = 0
        for index in range(128):
            chunk_count += chars[start + index] == byte
        count, start = count + chunk_count, start + 128
    for index in range(start, end):
        count += chars[index] == byte
    return count
cdef inline Chars as_chars(object text) except NULL:
    cdef Py_buffer view
    PyObject_GetBuffer(text, &view, 0)
    PyBuffer_Release(&view)
    return <Chars>view.buf
cdef inline i64 load_word(Chars chars, i64 offset) noexcept:
    chars += offset
    return {" | ".join(f"<i64>chars[{n}] << {8 * n}" for n in range(8))}
cdef inline void store_word(Buffer buffer, i64 offset, i64 value) noexcept:
    buffer += offset
    {"; ".join(f"buffer[{n}] = value >> {8 * n}" for n in range(8))}
cdef inline bytes slice_bytes(Chars chars, i64 start, i64 end):
    return chars[start:end]
cdef inline void copy_bytes(Buffer buffer, i64 offset, Chars chars, i64 start, i64 length) noexcept:
    memcpy(buffer + offset, chars + start, length)
cdef inline bint has_bytes_at(Chars chars, i64 start, Chars other, i64 length) noexcept:
    return memcmp(chars + start, other, length) == 0
cdef inline i64 load_dword(Chars chars, i64 offset) noexcept:
    chars += offset
    return chars[0] | chars[1] << 8 | chars[2] << 16 | <unsigned int>chars[3] << 24
cdef inline void store_dword(Buffer buffer, i64 offset, i64 value) noexcept:
    buffer += offset
    buffer[0], buffer[1], buffer[2], buffer[3] = value, value >> 8, value >> 16, value >> 24
{_HAS_COMMON_BITS}
{_USE_HUGE_PAGES}
"""
