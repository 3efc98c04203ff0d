"""Times launches between CUDA events, with none of the host's time in the span."""

import ctypes
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from .native import Launch, Library

# A full queue would block the host behind the closed gate.
QUEUE_ENTRIES = 192
MOST_SPANS = 4  # With more queued, an H100 adds about 0.7 us of jitter to each of the earlier.
OPEN, GAVE_UP = 0, 1
MOST_GATE_FAILURES = 3


@dataclass(frozen=True)
class Sample:
    """Both must have run once already: a kernel that loads lazily would wait for the gate."""

    before: Launch  # Sets the cache's state, untimed.
    timed: Launch


class Chunk:
    """Samples queued behind one gate kernel, which holds them until all are there."""

    def __init__(self, library: Library, stream: int) -> None:
        self._library = library
        flags = ctypes.c_uint64()
        library.call("allocate_flags", ctypes.addressof(flags), 2)
        self._flags = (ctypes.c_uint * 2).from_address(flags.value)
        self._gate = library.bind("enqueue_gate", flags.value, stream)
        self._events = (ctypes.c_uint64 * (2 * MOST_SPANS))()
        for i in range(len(self._events)):
            library.call("create_event", ctypes.addressof(self._events) + 8 * i)
        self._marks = [library.bind("record_event", event, stream) for event in self._events]
        for mark in self._marks:  # Whatever an event's first use costs is paid before any gate.
            mark()
        self._spans = 0

    def enqueue(self, samples: Sequence[Sample]) -> None:
        self._spans = len(samples)
        self._flags[OPEN] = self._flags[GAVE_UP] = 0
        try:
            self._gate()
            for i, sample in enumerate(samples):
                sample.before()
                self._marks[2 * i]()
                sample.timed()
                self._marks[2 * i + 1]()
        finally:
            self._flags[OPEN] = 1

    def read_us(self) -> list[float] | None:
        """None if the gate gave up before the host had finished."""
        times_ms = (ctypes.c_float * self._spans)()
        events = ctypes.addressof(self._events)
        self._library.call("read_spans", events, self._spans, ctypes.addressof(times_ms))
        return None if self._flags[GAVE_UP] else [1000 * time for time in times_ms]


class Stopwatch:
    def __init__(self, library: Library, stream: int) -> None:
        self._library = library
        self._stream = stream
        self._chunk = Chunk(library, stream)

    def time_us(self, samples: Sequence[Sample], launches_each: int) -> list[float]:
        """`launches_each` counts the kernels of a sample, the untimed ones too."""
        size = max(1, min(MOST_SPANS, QUEUE_ENTRIES // (launches_each + 2)))
        times_us: list[float] = []
        for first in range(0, len(samples), size):
            times_us += self._time_chunk(samples[first : first + size])
        return times_us

    def _time_chunk(self, samples: Sequence[Sample]) -> list[float]:
        for _ in range(MOST_GATE_FAILURES):
            self._chunk.enqueue(samples)
            if spans := self._chunk.read_us():
                return spans
        raise RuntimeError("launches cannot be queued ahead of the GPU")

    @contextmanager
    def graph(self, launch: Launch, count: int) -> Iterator[Launch]:
        """Replays `count` launches back to back."""
        graph = ctypes.c_uint64()
        self._library.call("begin_capture", self._stream)
        try:
            for _ in range(count):
                launch()
        finally:
            self._library.call("end_capture", self._stream, count, ctypes.addressof(graph))
        try:
            yield self._library.bind("replay_graph", graph.value, self._stream)
        finally:
            self._library.call("destroy_graph", graph.value)
