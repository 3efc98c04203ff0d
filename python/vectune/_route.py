"""A call that has been checked and planned. Its host time competes with a torch op's."""

from collections.abc import Callable, Sequence
from functools import partial
from operator import itemgetter

import torch

from ._calls import _C, _FORWARD, _Given, _is_watched, _traits
from ._exports import Export
from ._layout import Layout


def picker(places: Sequence[int]) -> Callable[[_Given], _Given]:
    """Unlike a bare `itemgetter`, it gives a tuple also for one place or none."""
    if len(places) > 1:
        return itemgetter(*places)
    return itemgetter(slice(places[0], places[0] + 1) if places else slice(0))


class Route:
    """What calls have in common whose tensors differ in their addresses only."""

    def __init__(self, export: Export, layout: Layout, arguments: _Given) -> None:
        self.export, self.device = export, arguments[export.arrays[0]].get_device()
        self.has_choice = torch.cuda.device_count() > 1
        self.tensors, self.scalars = picker(export.arrays), picker(export.scalars)
        # Inductor allocates this way too, in half the time that `torch.empty` takes.
        allocate = torch._C._dynamo.guards._empty_strided_cuda
        self.makers = [
            partial(allocate, shape, torch.empty(shape, device="meta").stride(), dtype)
            for shape, dtype in layout.results
        ]
        places = [i for i in range(len(arguments)) if i not in export.scalars]
        fits = dict(zip(places, layout.fits, strict=True))
        # Any other tensor starts where its view does.
        self.copies = [(i, fit) for i, fit in fits.items() if fit.is_copied]

        self.count, self.given = len(arguments), picker(places)
        self.watch(arguments)

        views = [fits[i].applied(each) if i in fits else each for i, each in enumerate(arguments)]
        with torch.cuda.device(self.device):
            every = (*views, *[make() for make in self.makers])
        self.plan = export.runtime.plan(self.tensors(every), self.scalars(every))
        # A new tensor overlaps nothing.
        self.plan.pairs = [
            pair for pair in self.plan.pairs if export.arrays[pair[1]] < len(arguments)
        ]

    def watch(self, arguments: _Given) -> None:
        """Makes the guard, which also holds this thread's dispatch keys as they are now."""
        given = self.given(arguments)
        self.kinds = list(map(type, self.scalars(arguments)))
        self.tracks_gradients = any(each.requires_grad for each in given)
        self.guard = torch._C._dynamo.guards.TensorGuards(
            *given,
            dynamic_dims_sizes=[list(each.shape) for each in given],
            dynamic_dims_strides=[list(each.stride()) for each in given],
        ).check

    def run(self, arguments: _Given) -> _Given:
        """The arguments, and then the new tensors."""
        if self.has_choice and torch._C._cuda_getDevice() != self.device:
            with torch.cuda.device(self.device):
                return self.run(arguments)
        for place, fit in self.copies:
            arguments = (*arguments[:place], fit.applied(arguments[place]), *arguments[place + 1 :])
        for make in self.makers:
            arguments += (make(),)
        self.plan.run(self.tensors(arguments), self.scalars(arguments))
        return arguments


class Routes:
    """Those of one op."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.known: dict[object, Route] = {}
        self.last: Route | None = None

    def find(self, arguments: _Given) -> Route | None:
        """None too if the call `_is_watched`. Dynamo must not trace this."""
        if _C._len_torch_dispatch_stack() or _FORWARD._current_level >= 0:
            return None
        last = self.last
        if last is not None and len(arguments) == last.count:
            given = last.given(arguments)
            for each in given:
                if getattr(each, "is_nested", True):  # The guard would abort the process.
                    return None
            # This asks about the same `_traits`, which take five times as long to read. Any other
            # watcher has a dispatch key, which fails it.
            if (
                last.guard(*given)
                and (not last.kinds or last.kinds == [*map(type, last.scalars(arguments))])
                and not (last.tracks_gradients and torch.is_grad_enabled())
            ):
                return last
        if _is_watched():
            return None
        route = self.last = self.known.get(_traits(arguments))
        # Such as outside inference mode. No guard takes one tensor twice.
        if route is not None and route is last and len(set(map(id, given))) == len(given):
            route.watch(arguments)
        return route
