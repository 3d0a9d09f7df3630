"""The enumerations of yoke.h, which documents them, without their prefix."""

from enum import IntEnum

# BEGIN GENERATED python_constants, by scripts/generate


class Type(IntEnum):
    F32 = 1
    F64 = 2
    CF32 = 3
    CF64 = 4
    I32 = 5
    I64 = 6


class Layout(IntEnum):
    ROW_MAJOR = 101
    COL_MAJOR = 102


class Trans(IntEnum):
    NO_TRANS = 111
    TRANS = 112
    CONJ_TRANS = 113


class Uplo(IntEnum):
    UPPER = 121
    LOWER = 122
    ALL = 123


class Diag(IntEnum):
    NON_UNIT = 131
    UNIT = 132


class Side(IntEnum):
    LEFT = 141
    RIGHT = 142


class Norm(IntEnum):
    ONE_NORM = 171
    FROBENIUS_NORM = 174
    INF_NORM = 175
    MAX_NORM = 177


class Job(IntEnum):
    NO_VECTORS = 201
    VECTORS = 202
    ALL_VECTORS = 203


class Fact(IntEnum):
    NOT_FACTORED = 205
    FACTORED = 206


class FactorPrecision(IntEnum):
    FACTOR_IN_FP32 = 211
    FACTOR_IN_TF32 = 212


class Status(IntEnum):
    OK = 0
    PENDING = 1
    INVALID_ARGUMENT = 2
    NOT_POSITIVE_DEFINITE = 3
    CANCELLED = 4
    OUT_OF_MEMORY = 5
    NO_ROUTE = 6
    SYSTEM_ERROR = 7
    SINGULAR = 8
    NOT_FINITE = 9
    NOT_CONVERGED = 10
    TASK_FAILED = 11
    BROKEN_PROMISE = 12


F32 = Type.F32
F64 = Type.F64
CF32 = Type.CF32
CF64 = Type.CF64
I32 = Type.I32
I64 = Type.I64
ROW_MAJOR = Layout.ROW_MAJOR
COL_MAJOR = Layout.COL_MAJOR
NO_TRANS = Trans.NO_TRANS
TRANS = Trans.TRANS
CONJ_TRANS = Trans.CONJ_TRANS
UPPER = Uplo.UPPER
LOWER = Uplo.LOWER
ALL = Uplo.ALL
NON_UNIT = Diag.NON_UNIT
UNIT = Diag.UNIT
LEFT = Side.LEFT
RIGHT = Side.RIGHT
ONE_NORM = Norm.ONE_NORM
FROBENIUS_NORM = Norm.FROBENIUS_NORM
INF_NORM = Norm.INF_NORM
MAX_NORM = Norm.MAX_NORM
NO_VECTORS = Job.NO_VECTORS
VECTORS = Job.VECTORS
ALL_VECTORS = Job.ALL_VECTORS
NOT_FACTORED = Fact.NOT_FACTORED
FACTORED = Fact.FACTORED
FACTOR_IN_FP32 = FactorPrecision.FACTOR_IN_FP32
FACTOR_IN_TF32 = FactorPrecision.FACTOR_IN_TF32
OK = Status.OK
PENDING = Status.PENDING
INVALID_ARGUMENT = Status.INVALID_ARGUMENT
NOT_POSITIVE_DEFINITE = Status.NOT_POSITIVE_DEFINITE
CANCELLED = Status.CANCELLED
OUT_OF_MEMORY = Status.OUT_OF_MEMORY
NO_ROUTE = Status.NO_ROUTE
SYSTEM_ERROR = Status.SYSTEM_ERROR
SINGULAR = Status.SINGULAR
NOT_FINITE = Status.NOT_FINITE
NOT_CONVERGED = Status.NOT_CONVERGED
TASK_FAILED = Status.TASK_FAILED
BROKEN_PROMISE = Status.BROKEN_PROMISE

# END GENERATED
