"""Writes docs/operators.md from the registry, and from the cases of the standard tier.

Takes a few minutes, since it generates that tier in every dialect.
"""

import json
import os
import re
import subprocess
import tempfile
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]
BINARY = os.environ.get("TENSORPROOF", str(ROOT / "build" / "tensorproof"))
PAGE = ROOT / "docs" / "operators.md"

INTRODUCTION = """# Operators

`scripts/operator_table.py` writes this page. Cases are those of the standard tier. Rules are those
that its cases break or rest on; `tensorproof list rules` states each. Under tolerance, a number is
the largest ULP budget, and "derived" is a bound for each element; see [Fairness](fairness.md).
"""

# The longest names come first, so that each dtype is named once.
GROUPS = {
    "ints": {f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)},
    "signed": {f"int{bits}" for bits in (8, 16, 32, 64)},
    "unsigned": {f"uint{bits}" for bits in (8, 16, 32, 64)},
    "floats": {"float16", "bfloat16", "float32", "float64"},
    "float8s": {f"float8_{name}" for name in ("e4m3fn", "e4m3fnuz", "e5m2", "e5m2fnuz")},
    "small ints": {f"{sign}int{bits}" for sign in ("", "u") for bits in (2, 4)},
    "complex": {"complex64", "complex128"},
}


@dataclass
class Survey:
    """What the cases of one operator show."""

    cases: int = 0
    broken: set[str] = field(default_factory=set)
    caveats: set[str] = field(default_factory=set)
    ulp: float = 0
    derived: bool = False

    def read(self, vectors: str) -> None:
        self.broken.update(re.findall(r'"expect":\{"(?:error|unspecified)":"([^"]+)"', vectors))
        for labels in set(re.findall(r'"caveats":(\[[^]]*])', vectors)):
            self.caveats.update(json.loads(labels))
        budgets = set(re.findall(r'"tolerance":\{"ulp":([\d.e+]+)', vectors))
        self.ulp = max([self.ulp, *map(float, budgets)])
        self.derived |= bool(re.search(r'"tolerance":\{[^}]*"abs":(?!0\.0})', vectors))

    @property
    def tolerance(self) -> str:
        parts = [f"{self.ulp:g} ULP"] * (self.ulp > 0) + ["derived"] * self.derived
        return ", ".join(parts) or "exact"


def tensorproof(*args: str) -> str:
    return subprocess.run([BINARY, *args], check=True, stdout=subprocess.PIPE, text=True).stdout


def operators() -> list[dict[str, Any]]:
    entries: list[dict[str, Any]] = json.loads(tensorproof("list", "ops", "--json"))
    return entries


def survey(dialect: str, kind: type[Survey]) -> dict[str, Survey]:
    surveys: dict[str, Survey] = defaultdict(kind)
    with tempfile.TemporaryDirectory() as suite:
        tensorproof("generate", "--dialect", dialect, "--out", suite)
        for file in json.loads(Path(suite, "manifest.json").read_text())["files"]:
            vectors = Path(suite, file["path"]).read_text()
            op = vectors.split('"op":"', 1)[1].split('"', 1)[0]
            surveys[op].cases += file["cases"]
            surveys[op].read(vectors)
    return surveys


def dtypes_in_words(dtypes: list[str]) -> str:
    words = list(dtypes)
    for name, members in GROUPS.items():
        if members <= set(words):
            words = list(dict.fromkeys(name if word in members else word for word in words))
    return ", ".join(words)


def row(entry: dict[str, Any], seen: Survey) -> str:
    opsets = ", ".join(str(version["since"]) for version in entry.get("opsets", []))
    cells = [
        f"[`{entry['op']}`]({entry['specification']})" + (f" {opsets}" if opsets else ""),
        dtypes_in_words(entry["dtypes"]),
        ", ".join(entry["modes"]),
        f"{seen.cases:,}",
        seen.tolerance,
        ", ".join(sorted(seen.broken | seen.caveats)),
    ]
    return f"| {' | '.join(cells)} |\n"


def page(surveys: dict[str, dict[str, Survey]]) -> str:
    text = INTRODUCTION
    for dialect, by_op in surveys.items():
        cases = sum(seen.cases for seen in by_op.values())
        text += f"\n## {dialect}\n\n{len(by_op)} operators, {cases:,} cases.\n\n"
        text += "| Operator | Dtypes | Modes | Cases | Tolerance | Rules |\n" + "|---" * 6 + "|\n"
        text += "".join(row(x, by_op[x["op"]]) for x in operators() if x["dialect"] == dialect)
    return text


def survey_all(kind: type[Survey] = Survey) -> dict[str, dict[str, Survey]]:
    return {name: survey(name, kind) for name in dict.fromkeys(x["dialect"] for x in operators())}


if __name__ == "__main__":
    PAGE.write_text(page(survey_all()))
