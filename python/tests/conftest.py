import pandas as pd
import pytest

import runs


@pytest.fixture(scope="session")
def expected():
    """The picture of the shared run, which every other form of that run must give."""
    return runs.still(runs.columns())


@pytest.fixture
def csv(tmp_path):
    path = tmp_path / "run.csv"
    pd.DataFrame(runs.columns()).to_csv(path, index=False)
    return path
