"""python -m yoke"""

import os
import subprocess
import sys

import pytest


def python(*words, cwd=None, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "YOKE_MIN_SIZE"}
    for name in "PYTHONPATH", "YOKE_BUILD":
        if name in environment:
            environment[name] = ":".join(map(os.path.abspath, environment[name].split(":")))
    ended = subprocess.run(
        [sys.executable, *words],
        env=environment | variables,
        cwd=cwd,
        capture_output=True,
        text=True,
        timeout=100,
    )
    return ended.returncode, ended.stdout, ended.stderr


SCRIPT = """
import atexit, pickle, sys
class Local: pass
print(__name__, sys.argv[1:], sys.path[0], "numpy" in sys.modules, sys.flags.optimize)
atexit.register(lambda: print(len(pickle.dumps(Local()))))
1 / int(sys.argv[1])
sys.exit(3)
"""


@pytest.mark.parametrize(
    "words",
    [
        ["in a folder/script.py", "1", "-h", "$two words"],
        ["in a folder/script.py", "0"],
        ["-m", "module", "1"],
        ["-c", SCRIPT, "1"],
    ],
    ids=["script", "traceback", "module", "code"],
)
def test_a_program_sees_what_python_would_show_it(words, tmp_path):
    (tmp_path / "in a folder").mkdir()
    (tmp_path / "in a folder/script.py").write_text(SCRIPT)
    (tmp_path / "module.py").write_text(SCRIPT)
    assert python("-O", "-m", "yoke", *words, cwd=tmp_path) == python("-O", *words, cwd=tmp_path)


@pytest.mark.parametrize(
    ("words", "message"), [([], "usage"), (["-m"], "usage"), (["no.py"], "no.py cannot be read")]
)
def test_a_bad_command_is_named(words, message):
    status, _, errors = python("-m", "yoke", *words)
    assert status == 2 and message in errors


CALLS = """
import pickle, numpy as np
from scipy.linalg import cholesky
class Duck:
    def __array_function__(self, function, *_):
        return function
assert np.linalg.solve(np.eye(2), Duck()) is np.linalg.solve
assert all(pickle.loads(pickle.dumps(f)) is f for f in (np.linalg.inv, cholesky))
a = np.eye(30) + 1
assert np.allclose(np.linalg.pinv(a) @ a, np.eye(30))
assert np.allclose(cholesky(a), np.linalg.cholesky(a).T)
assert np.allclose(np.linalg.slogdet(a), (1, np.log(31)))
print("libyoke.so" in open("/proc/self/maps").read())
"""


def test_numpy_scipy_and_the_drop_in_reach_the_engine():
    status, output, log = python("-m", "yoke", "-c", CALLS, YOKE_MIN_SIZE=" 8", YOKE_VERBOSE="1")
    assert (status, output) == (0, "True\n"), log
    assert all(f"{name} f64" in log for name in ("gemm", "gesvd", "lange", "logdet"))


def test_small_calls_do_not_load_the_engine():
    assert python("-m", "yoke", "-c", CALLS, YOKE_DEVICES="") == (0, "False\n", "")
