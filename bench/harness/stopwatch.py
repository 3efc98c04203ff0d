"""Times launches between CUDA events, with none of the host's time in the span."""

import ctypes
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from .native import Launch, Library

OPEN, GAVE_UP = 0, 1
MOST_GATE_FAILURES = 3


@dataclass(frozen=True)
class Sample:
    """Both must have run once already: a kernel that loads lazily would wait for the gate."""

    before: Launch  # Sets the cache's state, untimed.
    timed: Launch


class Stopwatch:
    """Queues one sample at a time behind a gate kernel. With more queued, samples scatter more."""

    def __init__(self, library: Library, stream: int) -> None:
        self._library = library
        self._stream = stream
        flags = ctypes.c_uint64()
        library.call("allocate_flags", ctypes.addressof(flags), 2)
        self._flags = (ctypes.c_uint * 2).from_address(flags.value)
        self._gate = library.bind("enqueue_gate", flags.value, stream)
        self._events = (ctypes.c_uint64 * 2)()
        for i in range(2):
            library.call("create_event", ctypes.addressof(self._events) + 8 * i)
        self._start, self._stop = (library.bind("record_event", e, stream) for e in self._events)
        # Whatever an event's first use costs is paid before any gate.
        self._start()
        self._stop()
        self._span_ms = ctypes.c_float()
        self._read = library.bind("read_span", *self._events, ctypes.addressof(self._span_ms))

    def time_us(self, sample: Sample) -> float:
        for _ in range(MOST_GATE_FAILURES):
            self._flags[OPEN] = self._flags[GAVE_UP] = 0
            try:
                self._gate()
                sample.before()
                self._start()
                sample.timed()
                self._stop()
            finally:
                self._flags[OPEN] = 1
            self._read()
            if not self._flags[GAVE_UP]:
                return 1000 * self._span_ms.value
        raise RuntimeError("launches cannot be queued ahead of the GPU")

    @contextmanager
    def graph(self, launches: Sequence[Launch]) -> Iterator[Launch]:
        """Replays the launches, each of one kernel, back to back."""
        graph = ctypes.c_uint64()
        self._library.call("begin_capture", self._stream)
        try:
            for launch in launches:
                launch()
        finally:
            self._library.call("end_capture", self._stream, len(launches), ctypes.addressof(graph))
        try:
            yield self._library.bind("replay_graph", graph.value, self._stream)
        finally:
            self._library.call("destroy_graph", graph.value)
