"""What a suite measures, how it is printed, and the file that keeps each suite's latest results."""

import math
import os
import platform
import statistics
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Self

from pydantic import BaseModel, Field, TypeAdapter

RESULTS_FILE = Path(__file__).with_name("results.json")
MACHINE = f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}"


def rounded(value: float) -> str:
    if value >= 20:
        return f"{value:,.0f}"
    return f"{value:.1f}" if value >= 1 else f"{value:.3f}" if value >= 0.1 else f"{value:.2g}"


class Measure(BaseModel):
    value: float
    """Of times, the median."""
    unit: str
    p99: float | None = None
    samples: int | None = None

    @classmethod
    def of_times(cls, milliseconds: Sequence[float]) -> Self:
        """The p99 is by nearest rank, so of fewer than 100 samples it is the slowest."""
        p99 = sorted(milliseconds)[math.ceil(len(milliseconds) * 0.99) - 1]
        return cls(value=statistics.median(milliseconds), unit="ms", p99=p99, samples=len(milliseconds))

    @property
    def shown(self) -> str:
        return f"{self.value:.1f}" if self.unit == "%" else rounded(self.value)

    @property
    def spread(self) -> str:
        parts = [self.p99 and f"p99 {rounded(self.p99)}", self.samples and f"n={self.samples:,}"]
        return ", ".join(part for part in parts if part)

    def __str__(self) -> str:
        amount = f"{self.shown}%" if self.unit == "%" else f"{self.shown} {self.unit}".rstrip()
        return f"{amount} ({self.spread})" if self.spread else amount


class Figure(BaseModel):
    what: str
    measure: Measure
    at_most: float | None = None
    at_least: float | None = None
    note: str = ""

    @property
    def is_missed(self) -> bool:
        return _misses(self.measure.value, self.at_least, self.at_most)

    def __str__(self) -> str:
        value, note = self.measure.value, self.note or self.measure.spread
        verdict = _verdict(value, self.at_least, self.at_most)
        return f"{self.what:<58} {self.measure.shown:>9} {self.measure.unit:<9} {note:<18} {verdict}".rstrip()


class Comparison(BaseModel):
    what: str
    ours: Measure
    rival: str
    theirs: Measure
    at_least: float | None = None

    @property
    def ratio(self) -> float:
        """How many times as fast Palazzo is."""
        ratio = self.ours.value / self.theirs.value
        return 1 / ratio if self.ours.unit == "ms" else ratio

    @property
    def is_missed(self) -> bool:
        return _misses(self.ratio, self.at_least, None)

    def __str__(self) -> str:
        verdict = _verdict(self.ratio, self.at_least, None) or ("a loss" if self.ratio < 1 else "")
        sides = f"{self.ours} against {self.theirs}"
        return f"{f'{self.what} / {self.rival}':<58} {rounded(self.ratio):>9} times     {sides}  {verdict}".rstrip()


def _misses(value: float, at_least: float | None, at_most: float | None) -> bool:
    return (at_least is not None and value < at_least) or (at_most is not None and value > at_most)


def _verdict(value: float, at_least: float | None, at_most: float | None) -> str:
    outcome = "MISSED" if _misses(value, at_least, at_most) else "met"
    if at_least is not None:
        return f"target >= {at_least:,g}: {outcome}"
    return "" if at_most is None else f"target <= {at_most:,g}: {outcome}"


class SuiteResults(BaseModel):
    scale: float
    machine: str = MACHINE
    started: datetime = Field(default_factory=partial(datetime.now, UTC))
    failure: str | None = None
    figures: list[Figure] = Field(default_factory=list)
    comparisons: list[Comparison] = Field(default_factory=list)


_BY_SUITE = TypeAdapter(dict[str, SuiteResults])


def read_results(file: Path) -> dict[str, SuiteResults]:
    return _BY_SUITE.validate_json(file.read_bytes()) if file.exists() else {}


def keep_results(file: Path, suite: str, results: SuiteResults) -> None:
    """Replace one suite's results, and leave the others'."""
    file.write_bytes(_BY_SUITE.dump_json(read_results(file) | {suite: results}, indent=1, exclude_none=True))
