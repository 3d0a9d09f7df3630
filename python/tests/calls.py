"""A table of calls. Each gives results that are unique, so that two libraries' can be compared."""

import numpy as np
import scipy.linalg

import yoke.linalg


def adjoint(a):
    return a.swapaxes(-1, -2).conj()


def product_of_svd(found):
    u, s, vh = found
    k = s.shape[-1]
    return abs(u @ adjoint(u)), s, (u[..., :k] * s[..., None, :]) @ vh[..., :k, :]


def signless(found):
    return tuple(abs(each) for each in found)


def product_of_eig(found):
    values, vectors = found
    return (values**3).sum(-1), (vectors * values[..., None, :]) @ np.linalg.inv(vectors)


def same(found):
    return found


# The function, its inputs, its options, and what makes its results unique. Of the inputs, g is
# general, h is definite, i is Hermitian but indefinite, t is tall, w is wide, and v is a vector.
NUMPY = [
    ("matmul", "gw", {}, same),
    ("matmul", "vw", {}, same),
    ("solve", "gw", {}, same),
    ("solve", "gv", {}, same),
    ("inv", "g", {}, same),
    ("cholesky", "h", {}, same),
    ("cholesky", "h", {"upper": True}, same),
    ("det", "g", {}, same),
    ("slogdet", "g", {}, same),
    ("qr", "t", {}, same),
    ("qr", "w", {}, same),
    ("qr", "t", {"mode": "complete"}, same),
    ("qr", "t", {"mode": "r"}, same),
    ("qr", "t", {"mode": "raw"}, same),
    ("lstsq", "tt", {}, same),
    ("lstsq", "wv", {}, same),
    ("eigh", "g", {}, signless),
    ("eigvalsh", "g", {"UPLO": "U"}, same),
    ("eig", "g", {}, product_of_eig),
    ("eigvals", "g", {}, lambda values: (values**3).sum(-1)),
    ("svd", "t", {}, product_of_svd),
    ("svd", "w", {"full_matrices": False}, product_of_svd),
    ("svdvals", "t", {}, same),
]
SCIPY = [
    ("solve", "gv", {}, same),
    ("solve", "hw", {"assume_a": "pos", "lower": True}, same),
    ("solve", "gw", {"assume_a": "sym"}, same),
    ("solve", "hw", {"assume_a": "lower triangular"}, same),
    ("inv", "g", {}, same),
    ("inv", "h", {}, same),
    ("inv", "i", {}, same),
    ("inv", "h", {"assume_a": "upper triangular"}, same),
    ("solve_triangular", "hw", {"trans": "C"}, same),
    ("cholesky", "h", {}, same),
    ("lu_factor", "t", {}, same),
    ("det", "g", {}, same),
    ("qr", "t", {}, same),
    ("qr", "t", {"mode": "economic", "pivoting": True}, same),
    ("lstsq", "gv", {}, same),
    ("lstsq", "wv", {"lapack_driver": "gelsy"}, same),
    ("eigh", "i", {"subset_by_index": (3, 9)}, signless),
    ("eigh", "ih", {"type": 2}, signless),
    ("eigvalsh", "ih", {"subset_by_value": (0, 100)}, same),
    ("eig", "g", {}, product_of_eig),
    ("svd", "t", {}, product_of_svd),
]
CALLS = [(np.linalg, yoke.linalg, *row) for row in NUMPY]
CALLS += [(scipy.linalg, yoke.linalg.scipy, *row) for row in SCIPY]


def name_of(call):
    theirs, _, name, letters, options, _ = call
    return "-".join([theirs.__name__[:5], name, letters, *map(str, options.values())])


def takes_stacks(call):
    _, _, name, letters, options, _ = call
    return name != "lstsq" and "subset_by_value" not in options and "v" not in letters


def inputs_of(call, noise, dtype=float, stack=(), n=21):
    def make(letter):
        if letter == "v":
            return noise(n, dtype=dtype)
        a = noise(*stack, n + 14 * (letter == "t"), n + 14 * (letter == "w"), dtype=dtype)
        if letter in "hi":
            a = a + adjoint(a)
        return a + (n * np.eye(n)).astype(dtype) if letter == "h" else a

    return [make(letter) for letter in call[3]]


def run(call, inputs):
    """Without the original behind it, so a call that is declined fails the test."""
    _, ours, name, _, options, _ = call
    return getattr(ours, name).__wrapped__(*inputs, **options)


def parts(results):
    return list(results) if isinstance(results, tuple | list) else [results]


def assert_answers(call, inputs, found):
    theirs, _, name, _, options, unique = call
    expected = getattr(theirs, name)(*inputs, **options)
    expected = tuple(expected) if type(expected) is list else expected  # SciPy's loop over a stack
    assert type(found) is type(expected)
    for ours, original in zip(parts(found), parts(expected), strict=True):
        assert type(ours) is type(original)
        assert np.shape(ours) == np.shape(original)
        assert np.asarray(ours).dtype == np.asarray(original).dtype
    assert_close(unique(found), unique(expected), inputs[0].dtype)


def assert_close(found, expected, dtype):
    tolerance = 2e-3 if np.dtype(dtype).char in "fF" else 1e-10
    for ours, original in zip(parts(found), parts(expected), strict=True):
        if original is not None:
            size = np.abs(original).max(initial=0)
            np.testing.assert_allclose(ours, original, rtol=0, atol=tolerance * size)
