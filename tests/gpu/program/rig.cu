#include <algorithm>
#include <cstdint>

#include "rig.cuh"

namespace {

constexpr int guard_elements = 256;
constexpr size_t margin_bytes = 2 * (guard_elements + 16) * sizeof(Bits);
constexpr unsigned block = 256;

struct Finding {
  int found;
  char array;
  long long index;
  Bits got, wanted;
  Case job;
};

__device__ Bits get(const Case& job, const char* array, long long i) {
  const int bytes = format_of(job.dtype).bytes;
  if (bytes == 2) return reinterpret_cast<const unsigned short*>(array)[i];
  if (bytes == 4) return reinterpret_cast<const unsigned*>(array)[i];
  return reinterpret_cast<const Bits*>(array)[i];
}

__device__ void put(const Case& job, char* array, long long i, Bits value) {
  const int bytes = format_of(job.dtype).bytes;
  if (bytes == 2) reinterpret_cast<unsigned short*>(array)[i] = static_cast<unsigned short>(value);
  if (bytes == 4) reinterpret_cast<unsigned*>(array)[i] = static_cast<unsigned>(value);
  if (bytes == 8) reinterpret_cast<Bits*>(array)[i] = value;
}

struct Element {
  Bits a, b, c;
};

/// The three arrays at `i` before the calls, but with `c` as it must be after them.
__device__ Element planned(const Case& job, long long i, Bits& last_addend) {
  Element e;
  e.a = random_value(job.dtype, 3 * job.seed, i);
  e.b = job.b == job.a ? e.a : random_value(job.dtype, 3 * job.seed + 1, i);
  last_addend = e.a;
  if (i < 0 || i >= job.n) {
    e.c = job.c == job.a   ? e.a
          : job.c == job.b ? e.b
                           : random_value(job.dtype, 3 * job.seed + 2, i);
    return e;
  }
  for (int step = 1; step < job.steps; ++step) {
    last_addend = reference_sum(job.dtype, last_addend, e.b);
  }
  e.c = reference_sum(job.dtype, last_addend, e.b);
  return e;
}

__device__ long long first_index(const Case& job) {
  return static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x - job.guard;
}

__device__ Bits nanoseconds() {
  Bits now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

__global__ void prepare_case(Case job, Producer producer) {
#if __CUDA_ARCH__ >= 900
  if (producer.triggers_early) asm volatile("griddepcontrol.launch_dependents;");
#endif
  if (producer.delay_us > 0) {
    for (const Bits start = nanoseconds(); nanoseconds() - start < 1000 * producer.delay_us;) {
    }
  }
  for (long long i = first_index(job); i < job.n + job.guard; i += gridDim.x * blockDim.x) {
    Bits unused;
    const Element e = planned(job, i, unused);
    put(job, job.a, i, e.a);
    put(job, job.b, i, e.b);
    // The complement of a NaN is a number, so this poison never passes for the sum.
    if (job.c != job.a && job.c != job.b) put(job, job.c, i, i >= 0 && i < job.n ? ~e.c : e.c);
  }
}

__global__ void verify_case(Case job, Finding* finding) {
  for (long long i = first_index(job); i < job.n + job.guard; i += gridDim.x * blockDim.x) {
    const auto expect = [&](char name, const char* array, Bits wanted) {
      const Bits got = get(job, array, i);
      if (same(job.dtype, got, wanted)) return true;
      if (atomicCAS(&finding->found, 0, 1) == 0) *finding = {1, name, i, got, wanted, job};
      return false;
    };
    Bits a;
    const Element e = planned(job, i, a);
    if (!expect('c', job.c, e.c)) return;
    if (job.a != job.c && !expect('a', job.a, a)) return;
    if (job.b != job.c && !expect('b', job.b, e.b)) return;
  }
}

unsigned grid_for(const Case& job, long long most) {
  return static_cast<unsigned>(std::min((job.n + 2 * job.guard) / block + 1, most));
}

std::string describe(const Finding& f) {
  const auto skew = [](const char* at) { return static_cast<int>(std::uintptr_t(at) % 256); };
  char text[200];
  snprintf(text, sizeof text,
           "%c[%lld] is %#llx, not %#llx (n = %lld; a, b, c at bytes %d, %d, %d; %d steps%s)",
           f.array, f.index, f.got, f.wanted, f.job.n, skew(f.job.a), skew(f.job.b), skew(f.job.c),
           f.job.steps, f.job.c == f.job.a || f.job.c == f.job.b ? "; in place" : "");
  return text;
}

}  // namespace

void must(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorName(error));
}

Memory allocate(size_t bytes) {
  void* memory = nullptr;
  must(cudaMalloc(&memory, bytes));
  return Memory(static_cast<char*>(memory), cudaFree);
}

Rig::Rig(size_t array_bytes)
    : array_bytes_(array_bytes),
      arrays_{allocate(array_bytes + margin_bytes), allocate(array_bytes + margin_bytes),
              allocate(array_bytes + margin_bytes)},
      finding_(allocate(sizeof(Finding))) {
  // Non-blocking, so a kernel that strays onto the default stream is not kept in order by luck.
  must(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
  must(cudaMemsetAsync(finding_.get(), 0, sizeof(Finding), stream_));
}

Rig::~Rig() { cudaStreamDestroy(stream_); }

Case Rig::place(Dtype dtype, long long n, Offsets offsets) {
  const size_t bytes = format_of(dtype).bytes;
  if (n * bytes > array_bytes_) throw std::logic_error("the rig is too small for a case");
  const auto at = [&](int k) { return arrays_[k].get() + (guard_elements + offsets[k]) * bytes; };
  return {dtype, at(0), at(1), at(2), n, guard_elements, ++seed_};
}

void Rig::prepare(const Case& job, Producer producer) {
  // A slow producer leaves room on the GPU for the kernel after it to start.
  const unsigned grid = grid_for(job, producer.delay_us > 0 ? 64 : 8192);
  prepare_case<<<grid, block, 0, stream_>>>(job, producer);
  must(cudaGetLastError());
}

void Rig::call(const Subject& subject, const Case& job) {
  for (int step = 0; step < job.steps; ++step) {
    const bool back = step % 2 == 1;
    const cudaError_t error =
        subject.add(back ? job.c : job.a, job.b, back ? job.a : job.c, job.n, stream_);
    if (error == cudaSuccess) continue;
    cudaGetLastError();
    throw Failure(cudaGetErrorName(error) + (" for n = " + std::to_string(job.n)));
  }
}

void Rig::verify(const Case& job) {
  Finding* finding = reinterpret_cast<Finding*>(finding_.get());
  verify_case<<<grid_for(job, 8192), block, 0, stream_>>>(job, finding);
  must(cudaGetLastError());
  ++cases_;
}

void Rig::run(const Subject& subject, const Case& job, Producer producer) {
  prepare(job, producer);
  call(subject, job);
  verify(job);
}

void Rig::finish() {
  Finding finding;
  must(cudaMemcpyAsync(&finding, finding_.get(), sizeof finding, cudaMemcpyDeviceToHost, stream_));
  must(cudaMemsetAsync(finding_.get(), 0, sizeof finding, stream_));
  must(cudaStreamSynchronize(stream_));
  if (finding.found != 0) throw Failure(describe(finding));
}

Graph::Graph(cudaStream_t stream, const std::function<void()>& enqueue) : stream_(stream) {
  must(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  try {
    enqueue();
  } catch (...) {
    cudaStreamEndCapture(stream, &graph_);
    cudaGetLastError();
    throw;
  }
  must(cudaStreamEndCapture(stream, &graph_));
}

Graph::~Graph() {
  if (executable_ != nullptr) cudaGraphExecDestroy(executable_);
  cudaGraphDestroy(graph_);
}

size_t Graph::nodes() const {
  size_t count = 0;
  must(cudaGraphGetNodes(graph_, nullptr, &count));
  return count;
}

void Graph::replay() {
  if (executable_ == nullptr) must(cudaGraphInstantiate(&executable_, graph_, 0));
  must(cudaGraphLaunch(executable_, stream_));
}
