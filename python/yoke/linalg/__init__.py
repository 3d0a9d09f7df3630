"""The functions of numpy.linalg that Yoke computes, and those that only scipy.linalg has.

yoke.linalg.scipy has SciPy's signatures for all of SciPy's. Small arrays, subclasses and options
that Yoke lacks go to NumPy or SciPy. CuPy's and PyTorch's arrays give results of their own kind.
"""

from numpy.linalg import LinAlgError

from . import scipy
from ._numpy import (
    cholesky,
    det,
    eig,
    eigh,
    eigvals,
    eigvalsh,
    inv,
    lstsq,
    matmul,
    qr,
    slogdet,
    solve,
    svd,
    svdvals,
)
from .scipy import cho_factor, cho_solve, lu_factor, lu_solve, solve_triangular

__all__ = [
    "LinAlgError",
    "cho_factor",
    "cho_solve",
    "cholesky",
    "det",
    "eig",
    "eigh",
    "eigvals",
    "eigvalsh",
    "inv",
    "lstsq",
    "lu_factor",
    "lu_solve",
    "matmul",
    "qr",
    "scipy",
    "slogdet",
    "solve",
    "solve_triangular",
    "svd",
    "svdvals",
]
