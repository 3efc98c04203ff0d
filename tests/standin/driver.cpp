// The driver calls about code, launches and events. Kernels are known by name: no cubin runs.

#include <cuda.h>
#include <elf.h>

#include <algorithm>
#include <deque>
#include <fstream>
#include <string>

#include "tests/standin/image.hpp"
#include "tests/standin/stream.hpp"

// Newer headers rename it.
#undef cuEventElapsedTime

struct CUmod_st : standin::Image {
  std::string copy;  ///< Its path.
};
struct CUfunc_st {
  std::string name;
  int parameters = 0;
  CUmodule module = nullptr;
  int allowed_shared_bytes = 48 << 10;
};
struct CUevent_st : standin::Event {};
struct CUgraph_st : standin::Graph {};
struct CUgraphExec_st : standin::Graph {};

namespace {

standin::Stream stream;
std::deque<CUmod_st> modules;
std::deque<CUfunc_st> functions;

template <class T>
CUresult answer(T* out, T value) {
  *out = value;
  return CUDA_SUCCESS;
}

template <class T>
CUresult destroy(T* object) {
  delete object;
  return CUDA_SUCCESS;
}

template <class T>
T argument(void** arguments, int index) {
  return *static_cast<T*>(arguments[index]);
}

void log_arguments(const CUlaunchConfig& config, const std::string& name,
                   const std::vector<std::uint64_t>& words) {
  const bool is_cooperative =
      std::any_of(config.attrs, config.attrs + config.numAttrs, [](const CUlaunchAttribute& each) {
        return each.id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE && each.value.cooperative != 0;
      });
  std::string line = (is_cooperative ? "cooperative " : "plain ") + name;
  for (const std::uint64_t word : words) line += ' ' + std::to_string(word);
  standin::log_call(line);
}

standin::Call call_of(const CUlaunchConfig& config, const CUfunc_st& function, void** arguments) {
  const std::string& name = function.name;
  const bool is_built_in = name.find("_ld") != std::string::npos;
  if (is_built_in) return standin::read_call(name, config.blockDimX, arguments[0]);
  if (standin::script().keeps_modules) standin::log_call("module " + function.module->copy);
  std::vector<std::uint64_t> words(function.parameters);
  for (int i = 0; i < function.parameters; ++i) words[i] = argument<std::uint64_t>(arguments, i);
  if (standin::script().logs_arguments) log_arguments(config, name, words);
  standin::log_call("shape " + std::to_string(config.gridDimX) + ' ' +
                    std::to_string(config.gridDimY) + ' ' + std::to_string(config.blockDimX) + ' ' +
                    std::to_string(config.blockDimY) + ' ' + std::to_string(config.sharedMemBytes));
  return standin::own_call(name, config.blockDimX,
                           std::uint64_t{config.gridDimX} * config.blockDimX, words);
}

}  // namespace

extern "C" {

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  const auto contents = standin::read_image(static_cast<const char*>(image));
  if (!contents) return CUDA_ERROR_INVALID_IMAGE;
  modules.push_back({*contents, standin::script().log + std::to_string(modules.size())});
  if (standin::script().keeps_modules) {
    const auto* header = static_cast<const Elf64_Ehdr*>(image);
    std::ofstream(modules.back().copy) << std::string_view(
        static_cast<const char*>(image), header->e_shoff + sizeof(Elf64_Shdr) * header->e_shnum);
  }
  return answer(module, &modules.back());
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  if (!module->kernels.contains(name)) return CUDA_ERROR_NOT_FOUND;
  functions.push_back({name, module->kernels[name], module});
  return answer(function, &functions.back());
}

CUresult cuModuleGetGlobal_v2(CUdeviceptr* address, size_t* bytes, CUmodule module,
                              const char* name) {
  if (!module->variables.contains(name)) return CUDA_ERROR_NOT_FOUND;
  *bytes = module->variables[name].size();
  return answer(address, reinterpret_cast<CUdeviceptr>(module->variables[name].data()));
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction, int block,
                                                     size_t shared_bytes) {
  const auto by_shared_memory = static_cast<int>((228 << 10) / (shared_bytes + 1024));
  return answer(blocks, std::min({32, 2048 / block, by_shared_memory}));
}

CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** arguments,
                          void**) {
  if (config->gridDimX == 0 || config->blockDimX > 1024 ||
      static_cast<int>(config->sharedMemBytes) > function->allowed_shared_bytes) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  if (function->name == "gate") {
    stream.gate(argument<const unsigned*>(arguments, 0));
    stream.delay(argument<unsigned>(arguments, 2));
  } else if (function->name == "delay") {
    stream.delay(argument<unsigned>(arguments, 0));
  } else if (function->name.ends_with("_l2")) {
    stream.flush(function->name == "read_l2");
  } else if (standin::is_neighbour(function->name)) {
    return stream.launch({.entry = function->name,
                          .out = {argument<void*>(arguments, 0)},
                          .bytes_moved = 16 * argument<std::size_t>(arguments, 1)});
  } else if (!standin::run_probe(function->name, arguments)) {
    return stream.launch(call_of(*config, *function, arguments));
  }
  return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute, CUfunction function) {
  return answer(value, function->allowed_shared_bytes);
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute, int value) {
  if (value > 227 << 10) return CUDA_ERROR_INVALID_VALUE;
  return answer(&function->allowed_shared_bytes, value);
}

CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr, CUdeviceptr, size_t bytes, CUstream) {
  return stream.launch({.entry = "copy", .out = {nullptr}, .bytes_moved = 2 * bytes});
}

CUresult cuStreamCreate(CUstream* created, unsigned) { return answer(created, CUstream()); }
CUresult cuStreamSynchronize(CUstream) { return stream.synchronize(); }

CUresult cuStreamBeginCapture_v2(CUstream, CUstreamCaptureMode) {
  stream.begin_capture(new CUgraph_st);
  return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream, CUgraph* graph) {
  return answer(graph, static_cast<CUgraph>(stream.end_capture()));
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph, unsigned long long) {
  return answer(executable, new CUgraphExec_st{{graph->begin(), graph->end()}});
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream) {
  stream.replay(*executable);
  return CUDA_SUCCESS;
}

CUresult cuGraphUpload(CUgraphExec, CUstream) { return CUDA_SUCCESS; }
CUresult cuGraphDestroy(CUgraph graph) { return destroy(graph); }
CUresult cuGraphExecDestroy(CUgraphExec executable) { return destroy(executable); }

CUresult cuEventCreate(CUevent* event, unsigned) { return answer(event, new CUevent_st); }
CUresult cuEventDestroy_v2(CUevent event) { return destroy(event); }

CUresult cuEventRecord(CUevent event, CUstream) {
  stream.record(*event);
  return CUDA_SUCCESS;
}

CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent stop) {
  const double span_us = (stop->clock_us - start->clock_us) * stop->timer_error;
  return answer(milliseconds, static_cast<float>(span_us / 1000));
}
}
