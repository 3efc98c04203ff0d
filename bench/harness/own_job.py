"""What another tuner needs of a job for an own kernel."""

import itertools
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import CodeType

import tomllib

from .tool import Json

FUNCTIONS = {"cdiv": lambda a, b: -(-a // b), "min": min, "max": max, "isqrt": math.isqrt}
SPELLINGS = {"/": "//", "&&": " and ", r"\|\|": " or ", "!(?!=)": " not "}


@cache
def compiled(quantity: str) -> CodeType:
    for theirs, ours in SPELLINGS.items():
        quantity = re.sub(theirs, ours, quantity)
    return compile(quantity.strip(), quantity, "eval")


def listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


@dataclass(frozen=True)
class OwnJob:
    path: Path
    table: Json
    extents: dict[str, int]  # `n` and the axes.

    @staticmethod
    def read(path: Path) -> "OwnJob":
        """Both tuners can only get the same data and answers from files."""
        table = tomllib.loads(path.read_text())
        if beyond := {"launch", "cooperative", "constants"} & set(table):
            raise ValueError(f"the job must be one plain launch, with no {beyond.pop()}")
        for argument in table["arguments"]:
            needs = {"in": ["file"], "inout": ["file", "expect"], "out": ["expect"]}
            role = next((role for role in needs if role in argument), None)
            for key in needs[role] if role else ["value", "type"]:
                if key not in argument:
                    raise ValueError(f"the argument {argument['name']} needs `{key}`")
        shapes = listed(table.get("shapes", table.get("sizes")))
        if len(shapes) != 1 or not re.fullmatch(r"\d+(x\d+)*", str(shapes[0])):
            raise ValueError("the job must have one size or shape, in plain digits")
        sides = [int(side) for side in str(shapes[0]).split("x")]
        axes = dict(zip(table["axes"], sides, strict=True)) if "axes" in table else {}
        return OwnJob(path, table, {"n": math.prod(sides)} | axes)

    def file(self, name: str) -> Path:
        return self.path.parent / name

    def value(self, quantity: object, config: Mapping[str, object]) -> int:
        return int(eval(compiled(str(quantity)), FUNCTIONS | self.extents, config))

    def values(self, key: str, config: Mapping[str, object]) -> list[int]:
        return [self.value(quantity, config) for quantity in listed(self.table[key])]

    def allows(self, config: Mapping[str, object]) -> bool:
        try:
            return all(self.value(rule, config) for rule in self.table.get("constraints", []))
        except ZeroDivisionError:
            return False

    def configs(self) -> list[Json]:
        space = self.table["space"]
        rows = itertools.product(*map(listed, space.values()))
        every = (dict(zip(space, row, strict=True)) for row in rows)
        return [config for config in every if self.allows(config)]
