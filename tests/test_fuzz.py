"""A short, seeded run of each fuzz target. scripts/fuzz.py makes the long ones."""

import re

import fuzz
import pytest

RUNS = {"vectors": 8000, "replies": 8000, "results": 2500, "baselines": 8000, "calls": 12000}


@pytest.fixture(scope="module")
def first_cases(tmp_path_factory):
    return list(fuzz.first_cases(tmp_path_factory.mktemp("seeds"), 1))


@pytest.mark.parametrize("target", fuzz.SEEDS)
def test_no_input_gets_more_than_a_refusal(first_cases, tmp_path, capfd, target):
    flags = ["-seed=1", f"-runs={RUNS[target]}", "-reload=0"]
    status = fuzz.fuzz(target, first_cases, tmp_path, flags)
    log = capfd.readouterr().err
    assert status == 0, log[-6000:]
    seeded, last = re.findall(r"(?:INITED|DONE) +cov: (\d+)", log)
    assert int(last) > int(seeded) > 500
