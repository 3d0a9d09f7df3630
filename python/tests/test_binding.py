import asyncio
import concurrent.futures
import ctypes
import functools
import gc
import itertools
import operator
import re
import signal
import subprocess
import sys
import time
import weakref
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse

import yoke
from yoke import NO_TRANS


def multiply(a, b, c):
    return yoke.gemm(NO_TRANS, NO_TRANS, 1, a, b, 0, c)


def test_every_routine_of_the_table_is_there():
    table = (Path(__file__).parents[2] / "src/routines/table.def").read_text()
    names = re.findall(r"^ROUTINE\(\w+, (\w+)", table, re.MULTILINE)
    assert "gemm" in names
    assert all(getattr(yoke, name).__doc__ for name in names)


def test_complex_scalars_and_mixed_layouts(noise):
    a, b, c = (noise(20, 20, dtype=complex) for _ in range(3))
    expected = (2 + 3j) * a.conj().T @ b.T - 1j * c
    assert yoke.gemm(yoke.CONJ_TRANS, NO_TRANS, 2 + 3j, a, b.T, -1j, c).result() is None
    assert np.allclose(c, expected)


def test_a_chain_through_new_matrices_and_views(noise):
    a, b = noise(40, 40), noise(40)
    x = b.copy()
    A, S, X = yoke.wrap(a), yoke.new(40, 40), yoke.wrap(x)
    yoke.syrk(yoke.LOWER, NO_TRANS, 1, A, 0, S)
    yoke.posv(yoke.LOWER, S[:30, :30], X[:30, :]).result()
    assert np.allclose((a @ a.T)[:30, :30] @ x[:30], b[:30])
    assert (S.shape, S.count, S.type) == ((40, 40), 1, yoke.F64)


def test_a_sparse_product_and_an_array_in_two_roles(noise):
    s, b, c = scipy.sparse.csr_array(np.triu(noise(20, 20))), noise(20, 3), np.empty((20, 3))
    yoke.spmm(NO_TRANS, 1, yoke.wrap_csr(s), b, 0, c)
    yoke.hadamard_product(NO_TRANS, c, b, c).result()
    assert np.allclose(c, (s @ b) * b)


def test_a_failure_has_its_status_and_info_and_follows_the_matrix():
    stack = np.stack([np.eye(3), np.diag([1.0, -1, 1])])
    A = yoke.wrap(stack)
    factored, inverted = yoke.potrf(yoke.LOWER, A), yoke.potri(yoke.LOWER, A)
    with pytest.raises(yoke.Error, match="not positive definite") as caught:
        inverted.result()
    assert (caught.value.status, caught.value.info) == (yoke.NOT_POSITIVE_DEFINITE, 2)
    assert [factored.info(0), factored.info(1)] == [0, 2]
    A.clear()
    yoke.scal(2, A).result()


def dropped():
    A = yoke.new(2, 2)
    A.drop()
    return A


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: yoke.potrf("L", np.eye(2)), TypeError, "such as yoke.LOWER"),
        (lambda: yoke.potrf(yoke.LEFT, np.eye(2)).result(), yoke.Error, "uplo is 141"),
        (lambda: yoke.scal(2, None).result(), yoke.Error, "NULL"),
        (lambda: yoke.scal(2, [[1.0]]), TypeError, "list"),
        (lambda: yoke.scal(2, np.frombuffer(bytes(8))), ValueError, "read-only"),
        (lambda: yoke.scal(2, np.eye(4)[::2, ::2]), ValueError, "contiguous"),
        (lambda: yoke.scal(2, np.eye(2, dtype=">f8")), ValueError, "swapped"),
        (lambda: yoke.scal(2, np.eye(2, dtype="f2")), ValueError, "float16"),
        (lambda: yoke.scal(2, dropped()), ValueError, "dropped"),
        (lambda: yoke.new(-1, 2), yoke.Error, "negative"),
        (lambda: yoke.set("tile", "wide"), yoke.Error, "wide"),
        (lambda: yoke.get("tiles"), KeyError, "tiles"),
    ],
)
def test_bad_arguments_are_named(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_futures_work_with_concurrent_futures_and_await(noise):
    a, c, d = noise(200, 200), np.zeros((200, 200)), np.zeros((200, 200))
    futures = {multiply(a, a, c), yoke.potrf(yoke.LOWER, -np.eye(2))}
    assert set(concurrent.futures.as_completed(futures, timeout=60)) == futures
    assert np.allclose(c, a @ a)

    async def main():
        await asyncio.gather(multiply(a, a, d), asyncio.sleep(0))
        with pytest.raises(yoke.Error):
            await yoke.potrf(yoke.LOWER, -np.eye(2))

    asyncio.run(main())
    assert np.allclose(d, c)


def test_arrays_live_until_a_forgotten_operation_is_cancelled(noise):
    a, c = noise(1500, 1500), np.empty((1500, 1500))
    arrays, future = [weakref.ref(a), weakref.ref(c)], weakref.ref(multiply(a, a, c))
    del a, c
    gc.collect()
    assert all(array() is not None for array in arrays)
    future = future()
    future.cancel()
    assert concurrent.futures.wait([future], timeout=60).done
    assert future.cancelled()
    assert all(array() is None for array in arrays)


def test_ctrl_c_during_the_submission_cancels_the_operation(noise, monkeypatch):
    def interrupted(submit, owners):
        # These are all written in C, so the signal is pending as the engine's call returns.
        send = itertools.starmap(getattr(ctypes.CDLL(None), "raise"), [(int(signal.SIGINT),)])
        both = zip(itertools.starmap(submit, [()]), send, strict=True)
        return yoke.Future(functools.partial(next, map(operator.itemgetter(0), both)), owners)

    def flops():
        return yoke.counter("cpu_flops") + yoke.counter("gpu_flops")

    monkeypatch.setattr("yoke._operations.Future", interrupted)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # background jobs ignore it
    a, c, before = noise(1500, 1500), np.empty((1500, 1500)), flops()
    output, deadline = weakref.ref(c), time.monotonic() + 30
    with pytest.raises(KeyboardInterrupt):
        multiply(a, a, c)
    del c
    while output() is not None and time.monotonic() < deadline:
        gc.collect()
    assert output() is None
    assert flops() - before < len(a) ** 3


UNFINISHED = """
import os, sys, numpy as np, yoke
yoke.set("tile", 16)
a = np.ones((1500, 1500))
future = yoke.gemm(yoke.NO_TRANS, yoke.NO_TRANS, 1, a, a, 0, a.copy())
"""


@pytest.mark.parametrize(
    "ending",
    [
        "sys.exit(7)",
        "os.fork() or os._exit(7 * isinstance(future.exception(), yoke.Error))\n"
        "sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))",
    ],
    ids=["exit", "fork"],
)
def test_the_process_ends_or_forks_under_an_operation(ending):
    command = [sys.executable, "-W", "ignore", "-c", UNFINISHED + ending]
    ended = subprocess.run(command, capture_output=True, timeout=60)
    assert (ended.returncode, ended.stderr) == (7, b"")
