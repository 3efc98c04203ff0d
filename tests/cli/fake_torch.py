"""As much of torch as an export uses. Tensors have addresses, but no memory."""

import itertools
import math
from collections import namedtuple
from types import SimpleNamespace

dtype = namedtuple("dtype", "name itemsize")
float16, bfloat16 = dtype("float16", 2), dtype("bfloat16", 2)
float32, float64 = dtype("float32", 4), dtype("float64", 8)
int32, uint8 = dtype("int32", 4), dtype("uint8", 1)
int64, float8_e4m3fn = dtype("int64", 8), dtype("float8_e4m3fn", 1)
device = int

STREAMS = [0x7F00_0000_1000, 0x7F00_0000_2000]  # The current one of each device.
allocated = []
_addresses = itertools.count(2**40, 2**40)


class Tensor:
    def __init__(self, *shape, dtype=float16, device=0, at=None, offset=0, **traits):
        self.shape, self.dtype, self.device = shape, dtype, device
        self.is_cuda = device >= 0
        self.itemsize = dtype.itemsize
        self.nbytes = self.numel() * dtype.itemsize
        self.address = (next(_addresses) if at is None else at.address) + offset
        self.requires_grad = traits.get("requires_grad", False)
        packed = tuple(math.prod(shape[i + 1 :]) for i in range(len(shape)))
        usual = packed if traits.get("contiguous", True) else tuple(2 * each for each in packed)
        self.stride = lambda: traits.get("stride", usual)
        self.is_contiguous = lambda: self.stride() == packed
        self.is_neg = lambda: traits.get("is_neg", False)
        self.item = lambda: traits["value"]
        self.layout, self.is_nested = traits.get("layout", strided), False
        self.version = 0
        self.is_zeroed = False

    def numel(self):
        return math.prod(self.shape)

    def dim(self):
        return len(self.shape)

    def element_size(self):
        return self.itemsize

    def data_ptr(self):
        return self.address

    def get_device(self):
        return self.device

    def zero_(self):
        self.is_zeroed = True

    def new_empty(self, shape, dtype=None):
        shape = shape if isinstance(shape, tuple) else (shape,)
        allocated.append(Tensor(*shape, dtype=dtype or self.dtype, device=self.device))
        return allocated[-1]


class SymInt:
    pass


class SymFloat:
    pass


def empty_like(tensor):
    return tensor.new_empty(tensor.shape)


def _disable_dynamo(function):
    return function


def is_grad_enabled():
    return True


def _increment_version(tensors):
    for tensor in tensors:
        tensor.version += 1


class _Overload:
    def __init__(self, name):
        self.name, self.kernels = lambda: f"vectune::{name}", {}
        self._op = lambda *arguments: self.kernels["CompositeExplicitAutograd"](*arguments)

    def __call__(self, *arguments):
        return self._op(*arguments)


def _define(name, schema, tags):
    namespace, name = name.split("::")
    assert namespace == "vectune" and not hasattr(ops.vectune, name)
    setattr(ops.vectune, name, SimpleNamespace(schema=schema, default=_Overload(name)))


def _impl(name, key, function):
    getattr(ops.vectune, name.split("::")[1]).default.kernels[key] = function


class _Version(str):
    def __lt__(self, other):
        return [*map(int, self.split(".")[:2])] < [*map(int, other.split(".")[:2])]


_C = SimpleNamespace(
    _cuda_getCurrentRawStream=STREAMS.__getitem__,
    _increment_version=_increment_version,
    _len_torch_dispatch_stack=lambda: 0,
    _dispatch_tls_is_dispatch_key_included=lambda key: False,
    DispatchKey=SimpleNamespace(PreDispatch=0),
    _are_functorch_transforms_active=lambda: False,
)
compiler = SimpleNamespace(is_compiling=lambda: False, is_dynamo_compiling=lambda: False)
cuda = SimpleNamespace(is_current_stream_capturing=lambda: False)
autograd = SimpleNamespace(forward_ad=SimpleNamespace(_current_level=-1))
library = SimpleNamespace(define=_define, impl=_impl, register_fake=lambda name, function: None)
fx = SimpleNamespace(
    experimental=SimpleNamespace(symbolic_shapes=SimpleNamespace(has_static_value=lambda _: True))
)
Tag = SimpleNamespace(pt2_compliant_tag=0, cudagraph_unsafe=1)
strided = "strided"
__path__, __version__ = ["/nowhere/torch"], _Version("2.11.0")
nn = SimpleNamespace(Parameter=Tensor)
ops = SimpleNamespace(vectune=SimpleNamespace())
version = SimpleNamespace(cuda=None)
