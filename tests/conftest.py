import functools
import os

import pytest
from support import FIRST_OPERATORS, tensorproof

# Repro scripts and some tests load ONNX Runtime without the adapter, which would set this.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def pytest_collection_modifyitems(items):
    """The longest files start first, so that no worker is left to finish one alone."""
    longest = ("test_smoke_baselines.py", "test_operator_table.py", "test_repro_script.py")
    items.sort(key=lambda item: item.path.name not in longest)


@pytest.fixture(scope="session")
def standard_suite(tmp_path_factory):
    """Gives the folder of the first operators' standard tier. Tests must not change it."""

    @functools.cache
    def folder(dialect):
        out = tmp_path_factory.mktemp(f"standard-{dialect}")
        tensorproof(
            "generate", "--dialect", dialect, "--op", FIRST_OPERATORS[dialect], "--out", out
        )
        return out

    return folder
