// Pinned, asynchronous and pitched copies. A kernel changes the data on the way, so two faults cannot cancel.

#include "cuda/device.cuh"
#include "operators/operators.h"

namespace suite::operators {
namespace {

// Calls a CUDA function on a handle when the check ends, however it ends.
template <typename Handle>
struct Owned {
  explicit Owned(cudaError_t(CUDARTAPI* releaser)(Handle)) : release(releaser) {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    if (handle != nullptr) static_cast<void>(release(handle));
  }

  cudaError_t(CUDARTAPI* release)(Handle);
  Handle handle = nullptr;
};

__global__ void add_position(int* values, std::size_t stride, unsigned rows, unsigned columns) {
  const unsigned i = global_thread();
  if (i < rows * columns) values[i / columns * stride + i % columns] += static_cast<int>(i);
}

// Gives `trip` pinned input, memory on the GPU and poisoned pinned output.
template <typename Trip>
void check_round_trip(std::uint64_t seed, Trip trip) {
  constexpr unsigned size = 250007;
  const auto values = seeded<int>(size, seed, 0, 1e9);
  const DeviceArray<int> device(size);
  Owned<void*> pinned(cudaFreeHost);
  CUDA_CALL(cudaMallocHost(&pinned.handle, 2 * device.bytes()));
  int* const in = static_cast<int*>(pinned.handle);
  int* const out = in + size;
  for (unsigned i = 0; i < size; ++i) {
    in[i] = values[i];
    out[i] = -1;
  }
  CUDA_CALL(cudaDeviceSynchronize());  // a non-blocking stream would not wait for the poison

  trip(in, device, out, size);

  HostArray<int> got(size);
  for (unsigned i = 0; i < size; ++i) got[i] = out[i];
  expect_each(got, exactly, [&](std::size_t i) { return values[i] + static_cast<double>(i); });
}

}  // namespace

void check_memcpy_pinned() {
  check_round_trip(151, [](const int* in, const DeviceArray<int>& device, int* out, unsigned size) {
    CUDA_CALL(cudaMemcpy(device.data(), in, device.bytes(), cudaMemcpyHostToDevice));
    add_position<<<blocks_for(size), block_size>>>(device.data(), size, 1, size);
    await_kernel();
    CUDA_CALL(cudaMemcpy(out, device.data(), device.bytes(), cudaMemcpyDeviceToHost));
  });
}

void check_memcpy_async() {
  check_round_trip(152, [](const int* in, const DeviceArray<int>& device, int* out, unsigned size) {
    Owned<cudaStream_t> stream(cudaStreamDestroy);
    CUDA_CALL(cudaStreamCreateWithFlags(&stream.handle, cudaStreamNonBlocking));
    CUDA_CALL(cudaMemcpyAsync(device.data(), in, device.bytes(), cudaMemcpyHostToDevice, stream.handle));
    add_position<<<blocks_for(size), block_size, 0, stream.handle>>>(device.data(), size, 1, size);
    CUDA_CALL(cudaGetLastError());
    CUDA_CALL(cudaMemcpyAsync(out, device.data(), device.bytes(), cudaMemcpyDeviceToHost, stream.handle));
    CUDA_CALL(cudaStreamSynchronize(stream.handle));
  });
}

void check_memcpy_pitched() {
  constexpr unsigned rows = 67;
  constexpr unsigned columns = 131;
  constexpr unsigned stride = 139;  // the host's rows are padded too, and the padding must stay as it is
  constexpr std::size_t width = columns * sizeof(int);
  constexpr std::size_t host_pitch = stride * sizeof(int);
  const auto in = seeded<int>(rows * stride, 153, 0, 1e9);
  HostArray<int> out(rows * stride);
  for (std::size_t i = 0; i < out.size(); ++i) out[i] = -2;
  Owned<void*> device(cudaFree);
  std::size_t pitch = 0;
  CUDA_CALL(cudaMallocPitch(&device.handle, &pitch, width, rows));
  CUDA_CALL(cudaMemset(device.handle, 0xff, pitch * rows));

  CUDA_CALL(cudaMemcpy2D(device.handle, pitch, in.data(), host_pitch, width, rows, cudaMemcpyHostToDevice));
  add_position<<<blocks_for(rows * columns), block_size>>>(static_cast<int*>(device.handle), pitch / sizeof(int), rows,
                                                           columns);
  await_kernel();
  CUDA_CALL(cudaMemcpy2D(out.data(), host_pitch, device.handle, pitch, width, rows, cudaMemcpyDeviceToHost));

  expect_each(out, exactly, [&](std::size_t i) {
    return i % stride < columns ? in[i] + static_cast<int>(i / stride * columns + i % stride) : -2;
  });
}

}  // namespace suite::operators
