"""Includes run one way, so each part builds and can be read without those above it."""

import re

from support import ROOT

# Each part, and the parts that it may include besides itself. The longest name that fits counts.
CORE, SCHEMAS = ["reference/core"], ["reference/core", "schemas"]
REFERENCE = [*CORE, "reference/kernels", "reference/dialects", "reference"]
REPORT = [*SCHEMAS, "runners/harness", "runners/report"]
USES = {
    "reference/core": [],
    "reference/kernels": CORE,
    "reference/dialects": [*CORE, "reference/kernels"],
    "reference": REFERENCE,
    "schemas": CORE,
    "generator": [*REFERENCE, "schemas"],
    "runners/harness": SCHEMAS,
    "runners/report": REPORT,
    "runners/doctor": REPORT,
    "runners/export": REPORT,
    "runners/cpp": [],
    "cli": [*REFERENCE, *REPORT, "generator", "runners/doctor", "runners/export"],
}


def part_of(path):
    return max((part for part in USES if path.startswith(f"{part}/")), key=len, default=None)


def test_no_part_includes_one_above_it():
    includes = {
        (str(file.relative_to(ROOT)), header)
        for top in ("reference", "schemas", "generator", "runners", "cli")
        for file in (ROOT / top).rglob("*.[ch]pp")
        for header in re.findall(r'#include ["<](.*)[">]', file.read_text())
        if part_of(header)
    }
    assert len(includes) > 500
    allowed = {part: {part, *uses} for part, uses in USES.items()}
    assert [pair for pair in includes if part_of(pair[1]) not in allowed[part_of(pair[0])]] == []
