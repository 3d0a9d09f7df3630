import concurrent.futures
import gc
import os
import signal
import threading
import tracemalloc
import warnings
import weakref

import numpy as np
import pytest
import scipy.linalg

import yoke
import yoke.linalg as yl
from calls import CALLS, assert_answers, inputs_of, name_of, run, takes_stacks

each_call = pytest.mark.parametrize("call", CALLS, ids=name_of)


def tasks():
    return yoke.counter("cpu_tasks") + yoke.counter("gpu_tasks")


def read_only(a):
    a.flags.writeable = False
    return a


def unaligned(a):
    moved = np.zeros(a.nbytes + 1, np.uint8)[1:].view(a.dtype).reshape(a.shape)
    moved[...] = a
    return moved


FORMS = {
    "fortran": np.asfortranarray,
    "padded": lambda a: np.concatenate([a, a], axis=-1)[..., : a.shape[-1]],
    "strided": lambda a: np.repeat(a, 2, axis=-1)[..., ::2],
    "reversed": lambda a: a[::-1].copy()[::-1],
    "read-only": read_only,
    "byte-swapped": lambda a: a.astype(a.dtype.newbyteorder()),
    "unaligned": unaligned,
    "integer": lambda a: np.round(100 * a).astype(np.int64),
}


@each_call
@pytest.mark.parametrize("dtype", "fdFD")
def test_each_type_gives_the_originals_answer(call, dtype, noise):
    inputs = inputs_of(call, noise, dtype)
    before = [each.copy() for each in inputs]
    assert_answers(call, inputs, run(call, inputs))
    assert all(map(np.array_equal, inputs, before))


@each_call
@pytest.mark.parametrize("form", FORMS)
def test_odd_arrays_give_the_originals_answer(call, form, noise):
    inputs = [FORMS[form](each) for each in inputs_of(call, noise)]
    native = [each.astype(each.dtype.newbyteorder("=")) for each in inputs]
    is_numpys = (call[2], form) == ("matmul", "integer")  # since its result is of integers
    assert_answers(call, native, yl.matmul(*inputs) if is_numpys else run(call, inputs))


@pytest.mark.parametrize("call", [call for call in CALLS if takes_stacks(call)], ids=name_of)
@pytest.mark.parametrize("form", ["whole", "swapped", "broadcast", "first shared", "crossed"])
def test_stacks_give_the_originals_answer(call, form, noise):
    inputs = inputs_of(call, noise, "F" if form == "swapped" else "d", stack=(2, 3))
    if form == "swapped":
        inputs = [each.swapaxes(0, 1) for each in inputs]
    if form == "broadcast":
        inputs = [np.broadcast_to(each[0, 0], each.shape) for each in inputs]
    if form == "first shared":
        inputs[0] = inputs[0][0, 0]
    if form == "crossed":
        inputs[0], inputs[-1] = inputs[0][:, :1], inputs[-1][:1]
    assert_answers(call, inputs, run(call, inputs))


@pytest.mark.parametrize("name", ["inv", "cholesky", "det", "qr", "eigh", "eig", "svd"])
@pytest.mark.parametrize("shape", [(0, 0), (0, 3, 3), (2, 0, 0)])
def test_empty_arrays_give_numpys_answer(name, shape):
    call = (np.linalg, yl, name, "", {}, lambda found: found)
    assert_answers(call, [np.zeros(shape)], getattr(yl, name)(np.zeros(shape)))


def test_a_matrix_with_a_repeated_row_is_singular(noise):
    a = np.broadcast_to(np.ones(20), (20, 20))
    assert np.allclose(yl.matmul.__wrapped__(a, a), 20)
    assert yl.slogdet.__wrapped__(a) == (0, -np.inf)


def test_factors_solve(noise):
    a, b = noise(30, 30), noise(30, 2)
    x = yl.lu_solve.__wrapped__(yl.lu_factor(a), b, trans=1)
    assert np.allclose(a.T @ x, b)
    x = yl.cho_solve.__wrapped__(yl.cho_factor(a @ a.T), b)
    assert np.allclose(a @ a.T @ x, b)


@pytest.mark.parametrize("order", "CF")
def test_the_only_array_that_is_allocated_is_the_result(order, noise):
    a = np.asarray(noise(300, 300) + 300 * np.eye(300), order=order)
    yoke.set("tile", None)
    tracemalloc.start()
    for function in yl.cholesky, yl.inv, yl.eigh, yl.scipy.inv:
        function.__wrapped__(a)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert a.nbytes < peak < 1.5 * a.nbytes


@each_call
def test_nothing_waits_for_the_garbage_collector(call, noise):
    gc.disable()
    try:
        inputs = inputs_of(call, noise)
        arrays = [weakref.ref(each) for each in inputs]
        run(call, inputs)
        del inputs
        assert all(array() is None for array in arrays)
    finally:
        gc.enable()


def test_overwrite_works_in_place_unless_the_inputs_overlap(noise):
    a = np.asfortranarray(noise(20, 20) + 20 * np.eye(20))
    expected = scipy.linalg.cholesky(a)
    assert np.allclose(yl.scipy.solve(a, a, overwrite_a=True, overwrite_b=True), np.eye(20))
    assert yl.scipy.cholesky(a, overwrite_a=True) is a
    assert np.allclose(a, expected)


SINGULAR, NAN = np.ones((20, 20)), np.eye(20) + np.diag(np.full(1, np.nan), -19)


@pytest.mark.parametrize(
    ("module", "name", "inputs"),
    [
        (yl, "inv", [SINGULAR]),
        (yl, "solve", [np.stack([np.eye(20), SINGULAR]), np.ones(20)]),
        (yl, "solve", [np.eye(20), np.ones(19)]),
        (yl, "cholesky", [-SINGULAR]),
        (yl, "cholesky", [np.ones((20, 19))]),
        (yl, "eig", [NAN]),
        (yl, "svdvals", [NAN]),
        (yl, "inv", [np.eye(20, dtype=np.float16)]),
        (yl, "qr", [SINGULAR, "thin"]),
        (yl.scipy, "solve", [SINGULAR, np.ones(20)]),
        (yl.scipy, "inv", [SINGULAR]),
        (yl.scipy, "cholesky", [NAN]),
        (yl.scipy, "solve_triangular", [np.zeros((20, 20)), np.ones(20)]),
        (yl.scipy, "eigh", [SINGULAR, -SINGULAR]),
    ],
)
def test_failures_raise_what_the_original_does(module, name, inputs):
    with pytest.raises((ValueError, TypeError)) as expected:
        getattr(np.linalg if module is yl else scipy.linalg, name)(*inputs)
    with pytest.raises(expected.type) as found:
        getattr(module, name)(*inputs)
    assert (found.type, str(found.value)) == (expected.type, str(expected.value))


def test_scipys_warnings_name_the_caller():
    hilbert = scipy.linalg.hilbert(13)
    with warnings.catch_warnings(record=True) as found:
        warnings.simplefilter("always")
        yl.scipy.solve(hilbert, np.ones(13))
        yl.scipy.inv(hilbert)
        yl.lu_factor(SINGULAR)
    assert [(w.category, w.filename) for w in found] == 3 * [(scipy.linalg.LinAlgWarning, __file__)]


def test_subclasses_and_small_arrays_go_to_numpy(noise):
    class Subclass(np.ndarray):
        pass

    a, before = noise(20, 20), tasks()
    assert type(yl.inv(a.view(Subclass))) is Subclass
    yoke.set("min_size", 21)
    yl.inv(a)
    assert tasks() == before
    yoke.set("min_size", 20)
    yl.inv(a)
    assert tasks() > before


def test_threads_share_an_input(noise):
    a, sides = noise(40, 40), noise(32, 40)
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        solutions = list(pool.map(lambda b: yl.scipy.solve.__wrapped__(a, b), sides))
    assert np.allclose(np.array(solutions) @ a.T, sides)


def test_ctrl_c_from_a_thread_that_runs_meanwhile_ends_the_call(noise):
    """The thread sees tasks end during the call, so the GIL is free."""
    a, before = noise(1500, 1500), yoke.counter("cpu_flops") + yoke.counter("gpu_flops")

    def flops():
        return yoke.counter("cpu_flops") + yoke.counter("gpu_flops") - before

    def interrupt():
        while not flops():
            pass
        os.kill(os.getpid(), signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)  # background jobs ignore it
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        yl.matmul(a, a)
    assert np.allclose(yl.matmul(a[:20], a[:, :20]), a[:20] @ a[:, :20])
    assert flops() < len(a) ** 3
