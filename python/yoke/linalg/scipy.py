"""The functions of scipy.linalg that Yoke computes, with SciPy's signatures."""

from ._scipy_factors import cho_factor, cholesky, det, lu_factor, qr
from ._scipy_solves import cho_solve, inv, lstsq, lu_solve, solve, solve_triangular
from ._scipy_spectra import eig, eigh, eigvals, eigvalsh, svd, svdvals

__all__ = [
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
    "qr",
    "solve",
    "solve_triangular",
    "svd",
    "svdvals",
]
