// Work on two streams, ordered by events: run directly, and captured as a graph.

#include "cuda/device.cuh"
#include "features/feature_checks.h"

namespace suite {
namespace {

constexpr unsigned size = 1021;         // few blocks, so that a kernel which is not held back finds room to run
constexpr long long slow = 40'000'000;  // cycles, some 20 ms: work that fails to wait reads too early

template <typename Handle>
struct Owned {
  explicit Owned(cudaError_t(CUDARTAPI* destroyer)(Handle)) : destroy(destroyer) {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    if (handle != nullptr) static_cast<void>(destroy(handle));
  }
  cudaError_t(CUDARTAPI* destroy)(Handle);
  Handle handle = nullptr;
};

struct Stream : Owned<cudaStream_t> {
  Stream() : Owned(cudaStreamDestroy) { CUDA_CALL(cudaStreamCreateWithFlags(&handle, cudaStreamNonBlocking)); }
};

struct Event : Owned<cudaEvent_t> {
  Event() : Owned(cudaEventDestroy) { CUDA_CALL(cudaEventCreate(&handle)); }
};

// One kernel serves every step, since loading a second one lazily would order the streams by accident.
__global__ void scale_and_shift(const int* in, int* out, int scale, int shift, long long delay) {
#ifdef SUITE_AMD  // where clock64() may wrap after a million cycles
  for (long long slept = 0; slept < delay; slept += 64 * 127) __builtin_amdgcn_s_sleep(127);
  __threadfence();
#else
  const long long start = clock64();
  while (clock64() - start < delay) __threadfence();
#endif
  const unsigned i = global_thread();
  if (i < size) out[i] = scale * in[i] + shift;
}

void enqueue(const Stream& stream, const int* in, int* out, int scale, int shift, long long delay) {
  scale_and_shift<<<blocks_for(size), block_size, 0, stream.handle>>>(in, out, scale, shift, delay);
  require_success(cudaGetLastError(), "a kernel launch");
}

}  // namespace

void check_streams_events() {
  const auto x = seeded<int>(size, 106, -1e6, 1e6);
  const DeviceArray<int> device_x(x);
  const DeviceArray<int> between(size);
  const DeviceArray<int> y(size);
  const Stream producer;
  const Stream consumer;
  const Event started;
  const Event produced;
  await_kernel();  // these streams do not wait for the poisoning

  CUDA_CALL(cudaEventRecord(started.handle, producer.handle));
  enqueue(producer, device_x.data(), between.data(), 3, 1, slow);
  CUDA_CALL(cudaEventRecord(produced.handle, producer.handle));
  CUDA_CALL(cudaStreamWaitEvent(consumer.handle, produced.handle, 0));
  enqueue(consumer, between.data(), y.data(), 5, 2, 0);
  CUDA_CALL(cudaStreamSynchronize(consumer.handle));

  expect_each(y.download(), exactly, [&](std::size_t i) { return (15.0 * x[i]) + 7; });
  float milliseconds = 0;
  CUDA_CALL(cudaEventElapsedTime(&milliseconds, started.handle, produced.handle));
  // No GPU runs at 40 GHz.
  if (!(milliseconds > 1)) fail("events put %lld cycles at %g ms", slow, static_cast<double>(milliseconds));
}

void check_cuda_graph() {
  const auto x = seeded<int>(size, 107, -1e5, 1e5);
  const DeviceArray<int> values(x);
  const DeviceArray<int> between(size);
  const Stream origin;
  const Stream branch;
  const Event forked;
  const Event joined;
  Owned<cudaGraph_t> graph(cudaGraphDestroy);
  Owned<cudaGraphExec_t> executable(cudaGraphExecDestroy);
  await_kernel();

  CUDA_CALL(cudaStreamBeginCapture(origin.handle, cudaStreamCaptureModeRelaxed));
  CUDA_CALL(cudaEventRecord(forked.handle, origin.handle));
  CUDA_CALL(cudaStreamWaitEvent(branch.handle, forked.handle, 0));
  enqueue(branch, values.data(), between.data(), 2, 1, slow);
  CUDA_CALL(cudaEventRecord(joined.handle, branch.handle));
  CUDA_CALL(cudaStreamWaitEvent(origin.handle, joined.handle, 0));
  enqueue(origin, between.data(), values.data(), 3, -1, 0);
  CUDA_CALL(cudaStreamEndCapture(origin.handle, &graph.handle));
  CUDA_CALL(cudaGraphInstantiateWithFlags(&executable.handle, graph.handle, 0));
  for (int replay = 0; replay < 3; ++replay) CUDA_CALL(cudaGraphLaunch(executable.handle, origin.handle));
  await_kernel();

  // Three times v -> 6v + 2, and none while capturing.
  expect_each(values.download(), exactly, [&](std::size_t i) { return (216.0 * x[i]) + 86; });
}

}  // namespace suite
