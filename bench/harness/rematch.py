"""Times the winners of separate tuning runs head to head, as exported f16 headers."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

from .native import Builder
from .operands import allocate
from .record import Record
from .tool import Json, Vectune, config_text
from .track import Track, gpu_arch

SECONDS = {"cold": 1.2, "warm": 0.3}


class Rematch:
    def __init__(self, vectune: Path, folder: Path, record: Record, configs: list[Json]) -> None:
        builder = Builder(folder, gpu_arch())
        distinct = {config_text(config): config for config in configs}
        self._names = {text: f"winner_{i}" for i, text in enumerate(distinct)}
        headers = {
            name: Vectune(vectune).header(name, "f16", "cold", distinct[text])
            for text, name in self._names.items()
        }
        with ThreadPoolExecutor() as pool:
            winners = pool.submit(builder.exports, "f16", headers)
            stopwatch, passes = pool.map(builder.helper, ["stopwatch", "passes"])
        self._winners = winners.result()
        self._track = Track(stopwatch, passes, record.fail)

    def race(self, configs: Mapping[str, Json], n: int, mode: str) -> Json:
        field = {
            label: self._track.native(self._winners, self._names[config_text(config)])
            for label, config in configs.items()
        }
        result = self._track.race(field, allocate("f16", n), mode, SECONDS[mode])
        if len(result.times_us) < len(field):
            raise RuntimeError("a winner does not work")
        return asdict(result)
