"""Exports, builds and compiles everything that the kernel benchmark races."""

import importlib
import os
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import torch

from .contenders import TORCH_ADD, nvrtc_kernel
from .native import Builder, Library, cub_version
from .operands import Contender
from .plan import sizes_of
from .record import Record
from .tool import ORIGIN_KEYS, Json, Vectune, config_text
from .track import Track

# The dtype for which the benchmark also asks where each gain comes from.
STUDIED_DTYPE = "f16"
NVRTC_FROM = 2**24


def export_name(dtype: str, state: str | None) -> str:
    return f"{dtype}_{state or 'all_rounder'}"


class Entrants:
    """What fails to build is recorded as an error and is missing from the fields."""

    def __init__(
        self,
        vectune: Vectune,
        builder: Builder,
        record: Record,
        dtypes: Sequence[str],
        states: Sequence[str],
        sizes: Sequence[int],
    ) -> None:
        self._vectune = vectune
        self._builder = builder
        self._gpu: str = torch.cuda.get_device_name()
        self._libraries: dict[str, Library] = {}
        self._independent_names: dict[int, str] = {}
        self._nvrtc: dict[int, Contender] = {}
        self.triton: dict[str, dict[str, Contender]] = {}
        caches = [None, *states]
        studied_sizes = {
            state: [n for n in sizes if n in sizes_of(state)]
            for state in (states if STUDIED_DTYPE in dtypes else [])
        }

        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            builds: dict[str, Future[Library]] = {
                name: pool.submit(builder.helper, name)
                for name in ["cub_transform", "leaderboard", "stopwatch", "passes"]
            }
            for dtype in dtypes:
                for cache in caches:
                    builds[export_name(dtype, cache)] = pool.submit(self._build_tuned, dtype, cache)
            if warm_sizes := studied_sizes.get("warm"):
                builds["independent"] = pool.submit(self._build_independent, warm_sizes)
            self._winners = {
                (dtype, cache, n): pool.submit(vectune.winner, self._gpu, dtype, cache, n)
                for dtype in dtypes
                for cache in caches
                for n in sizes
            }
            sources = {
                n: pool.submit(vectune.kernel, STUDIED_DTYPE, "cold", "-n", n)
                for n in studied_sizes.get("cold", [])
                if n >= NVRTC_FROM
            }

            with record.step("compiling the Triton kernels"):
                module = importlib.import_module(".triton_add", __package__)
                record.data["versions"]["triton"] = module.triton.__version__
                for dtype in dtypes:
                    self.triton[dtype] = module.compiled_shapes(dtype)
            for name, build in builds.items():
                with record.step(f"building {name}"):
                    self._libraries[name] = build.result()

        self.track = Track(self._libraries["stopwatch"], self._libraries["passes"], record.fail)
        for n, source in sources.items():
            with record.step(f"compiling the kernel for n = {n} with NVRTC"):
                self._nvrtc[n] = nvrtc_kernel(self.track, source.result())
        record.data["versions"]["torch"] = str(torch.__version__)
        if cub := self._libraries.get("cub_transform"):
            record.data["versions"]["cub"] = cub_version(cub)

    def _build_tuned(self, dtype: str, cache: str | None) -> Library:
        name = export_name(dtype, cache)
        header = self._vectune.tuned_header(name, self._gpu, dtype, cache)
        return self._builder.exports(dtype, {name: header})

    def _build_independent(self, sizes: Sequence[int]) -> Library:
        """The warm winners with dependent launch turned off."""
        names: dict[str, str] = {}
        headers = {}
        for n in sizes:
            config: Json = self._vectune.winner(self._gpu, STUDIED_DTYPE, "warm", n)["config"]
            config["dependent"] = "off"
            name = names.setdefault(config_text(config), f"independent_{n}")
            if name not in headers:
                headers[name] = self._vectune.header(name, STUDIED_DTYPE, "warm", config)
            self._independent_names[n] = name
        return self._builder.exports(STUDIED_DTYPE, headers)

    def _caches(self, dtype: str, mode: str) -> dict[str, str | None]:
        caches = {"all_rounder": None, "vectune": mode}
        return {
            name: it for name, it in caches.items() if export_name(dtype, it) in self._libraries
        }

    def exports(self, dtype: str, mode: str) -> dict[str, Contender]:
        """The all-rounder, and as "vectune" the export for this mode, as far as they were built."""
        names = {who: export_name(dtype, it) for who, it in self._caches(dtype, mode).items()}
        return {who: self.track.native(self._libraries[name], name) for who, name in names.items()}

    def origins(self, dtype: str, mode: str, n: int) -> Json:
        """What `query` says of each of those exports."""
        return {
            who: {key: self._winners[dtype, cache, n].result().get(key) for key in ORIGIN_KEYS}
            for who, cache in self._caches(dtype, mode).items()
        }

    def field(self, dtype: str, mode: str, n: int) -> dict[str, Contender]:
        """Everything for a cell but the kernels whose shape has to be chosen first."""
        if not (field := self.exports(dtype, mode)):
            raise RuntimeError("no exported header was built")
        field |= {"twin": field.get("vectune") or field["all_rounder"], "torch": TORCH_ADD}
        for name, source in [("cub", "cub_transform"), ("leaderboard", "leaderboard")]:
            if source in self._libraries:
                field[name] = self.track.native(self._libraries[source], f"add_{dtype}")
        if dtype == STUDIED_DTYPE and mode == "warm" and "independent" in self._libraries:
            library = self._libraries["independent"]
            field["independent"] = self.track.native(library, self._independent_names[n])
        if dtype == STUDIED_DTYPE and mode == "cold" and n in self._nvrtc:
            field["nvrtc"] = self._nvrtc[n]
        return field
