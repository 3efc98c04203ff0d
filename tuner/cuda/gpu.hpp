#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "tuner/core/error.hpp"
#include "tuner/core/gpu.hpp"

namespace vectune {

class CudaError : public Error {
 public:
  /// After `other` the context may be dead for good, and the process should end.
  enum class Cause { out_of_memory, refused, other };

  CudaError(Cause cause, const std::string& message)
      : Error(ErrorKind::failed, message), cause_(cause) {}
  Cause cause() const { return cause_; }

 private:
  Cause cause_;
};

/// A driver object, released with its last copy.
using Handle = std::shared_ptr<void>;

struct Kernel {
  void* function = nullptr;
};

struct DeviceVariable {
  void* address = nullptr;
  std::size_t bytes = 0;
};

struct Extent {
  unsigned x = 1;
  unsigned y = 1;
  unsigned z = 1;
};

struct Launch {
  Kernel kernel;
  Extent grid;
  Extent block;
  unsigned shared_bytes = 0;
  bool dependent = false;
  bool cooperative = false;
};

struct DeviceDetails {
  Device device;
  int cuda_version = 0;  ///< The newest that the driver runs: 1300 for 13.0.
  unsigned shared_per_sm = 0;
  unsigned shared_reserved_per_block = 0;
  std::string pci_bus_id;
};

/// Every visible GPU. Throws `no_gpu` if there is none.
std::vector<DeviceDetails> list_devices();

/// A context on one GPU, with one stream that all work goes to. One per process.
class Gpu {
 public:
  explicit Gpu(int index);

  const DeviceDetails& details() const { return details_; }
  std::size_t free_bytes() const;

  /// In the GPU's own memory, or not at all.
  Handle allocate(std::size_t bytes) const;
  /// Host memory that kernels can reach at the same address.
  Handle allocate_mapped(std::size_t bytes) const;

  /// These are in order with the launches. `read` and `write` wait for them.
  void zero(void* memory, std::size_t bytes) const;
  void copy(void* to, const void* from, std::size_t bytes) const;
  void write(void* memory, const void* from, std::size_t bytes) const;
  void read(void* to, const void* memory, std::size_t bytes) const;

  /// The module stays loaded until the process ends.
  void* load_module(const std::string& cubin) const;
  /// Also loads the kernel's code, which the driver would otherwise leave to its first launch.
  Kernel find_kernel(void* module, const std::string& name) const;
  DeviceVariable find_variable(void* module, const std::string& name) const;
  /// Past 48 KiB of shared memory, a kernel has to ask.
  void allow_shared(Kernel kernel, unsigned dynamic_bytes) const;
  int blocks_per_sm(Kernel kernel, unsigned block, unsigned shared_bytes) const;

  template <class... Arguments>
  void launch(const Launch& how, Arguments... arguments) const {
    void* pointers[] = {&arguments...};
    launch_with(how, pointers);
  }

  /// `arguments` has the address of each.
  void launch_with(const Launch& how, void** arguments) const;

  /// The launches that `enqueue` makes, as a graph that is ready to replay.
  Handle capture(const std::function<void()>& enqueue) const;
  void replay(const Handle& graph) const;

  Handle create_event() const;
  void record(const Handle& event) const;
  double elapsed_us(const Handle& start, const Handle& stop) const;

  void synchronize() const;

 private:
  DeviceDetails details_;
  void* stream_ = nullptr;
  bool is_integrated_ = false;
};

}  // namespace vectune
