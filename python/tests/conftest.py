import numpy as np
import pytest

import yoke


@pytest.fixture(autouse=True)
def forced():
    """Every call goes to the engine, in several tiles."""
    yoke.set("min_size", 1)
    yoke.set("tile", 16)


@pytest.fixture
def noise():
    random = np.random.default_rng(1)

    def make(*shape, dtype=float):
        a = random.standard_normal(shape)
        is_complex = np.dtype(dtype).kind == "c"
        return (a + 1j * random.standard_normal(shape) if is_complex else a).astype(dtype)

    return make
