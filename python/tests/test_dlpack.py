"""CuPy's and PyTorch's arrays. Without a GPU, PyTorch's are in host memory."""

import numpy as np
import pytest

import yoke
from calls import CALLS, assert_close, inputs_of, name_of, parts, takes_stacks


class CuPy:
    has_gpu = True

    def __init__(self):
        self.module = pytest.importorskip("cupy")
        self.type, self.there, self.back = (
            self.module.ndarray,
            self.module.asarray,
            self.module.asnumpy,
        )

    def stream(self):
        return self.module.cuda.Stream(non_blocking=True)


class PyTorch:
    def __init__(self):
        self.module = pytest.importorskip("torch")
        self.type, self.has_gpu = self.module.Tensor, self.module.cuda.is_available()

    def there(self, a):
        return self.module.tensor(a, device="cuda" if self.has_gpu else "cpu")

    def back(self, a):
        return a.cpu().numpy()

    def stream(self):
        if not self.has_gpu:
            pytest.skip("streams need a GPU")
        return self.module.cuda.stream(self.module.cuda.Stream())


@pytest.fixture(params=[CuPy, PyTorch])
def library(request):
    yoke.set("tile", None)
    return request.param()


def test_arrays_are_used_in_place(library, noise):
    a, b = noise(300, 200), noise(300, 400)
    c = library.there(np.zeros((210, 400)))
    moved = yoke.counter("uploaded_bytes") + yoke.counter("downloaded_bytes")
    yoke.gemm(
        yoke.NO_TRANS, yoke.NO_TRANS, 1, library.there(a).T, library.there(b), 0, c[10:]
    ).result()
    if library.has_gpu:
        assert yoke.counter("uploaded_bytes") + yoke.counter("downloaded_bytes") == moved
    assert np.allclose(library.back(c), np.vstack([np.zeros((10, 400)), a.T @ b]))


def test_an_operation_follows_the_current_stream(library):
    n = 4096
    with library.stream():
        a, c = library.there(np.full((n, n), 1 / n)), library.there(np.zeros((n, n)))
        C, x = yoke.wrap(c), np.zeros(1)
        yoke.lange(yoke.MAX_NORM, C, x).result()
        for _ in range(20):
            c += a @ a
        yoke.lange(yoke.MAX_NORM, C, x).result()
    assert x[0] == 20 / n


@pytest.mark.parametrize("call", CALLS, ids=name_of)
def test_linalg_gives_arrays_of_the_same_kind(library, call, noise):
    theirs, ours, name, _, options, unique = call
    for stack in [(), (3,)] if takes_stacks(call) else [()]:
        inputs = inputs_of(call, noise, stack=stack)
        found = getattr(ours, name)(*map(library.there, inputs), **options)
        assert type(parts(found)[0]) is library.type
        on_host = [library.back(x) if type(x) is library.type else x for x in parts(found)]
        found = tuple(on_host) if isinstance(found, tuple) else on_host[0]
        assert_close(unique(found), unique(getattr(theirs, name)(*inputs, **options)), float)


def test_other_types_and_strides_are_converted(library, noise):
    a, b = noise(20, 40, dtype="F"), np.arange(20)
    x = yoke.linalg.solve(library.there(a)[:, ::2], library.there(b))
    assert np.allclose(a[:, ::2] @ library.back(x), b)


def test_failures_raise_linalgerror(library):
    with pytest.raises(np.linalg.LinAlgError, match="Singular"):
        yoke.linalg.inv(library.there(np.ones((9, 9))))
    with pytest.raises(np.linalg.LinAlgError, match="must be square"):
        yoke.linalg.inv(library.there(np.ones((9, 8))))
