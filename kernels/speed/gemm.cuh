// The matrix product that a kernel and its cuBLAS peer are both timed on, and checked on.
#pragma once

#include <cmath>

#include "cuda/bfloat16.cuh"
#include "speed/timing.cuh"

namespace suite {

// C[i][j] is the sum over k of A(i, k) * B(j, k). An input lies in memory with k as its fast or its slow index.
enum class Layout { k_is_fast, k_is_slow };

// A multiple of 1/128 in [-1, 1), which BF16 holds exactly. Any element can be had alone, so the reference needs no
// copy of the inputs.
__host__ __device__ inline float input_at(unsigned matrix, unsigned line, unsigned k) {
  unsigned bits = ((line << 16U) + k) ^ (matrix * 0x9e3779b9U);
  bits = (bits ^ (bits >> 16U)) * 0x7feb352dU;
  bits = (bits ^ (bits >> 15U)) * 0x846ca68bU;
  return (static_cast<float>(bits >> 24U) / 128) - 1;
}

// FP32 inputs get more bits than that, or a product that was made in TF32 would pass.
template <typename T>
__host__ __device__ float element_at(unsigned matrix, unsigned line, unsigned k) {
  return input_at(matrix, line, k) + (sizeof(T) == sizeof(float) ? input_at(matrix + 2, line, k) / 4096 : 0);
}

template <typename T>
__global__ void fill_matrix(T* values, unsigned matrix, unsigned size, Layout layout) {
  const unsigned slow = global_thread() / size;
  const unsigned fast = global_thread() % size;
  values[global_thread()] =
      T(layout == Layout::k_is_fast ? element_at<T>(matrix, slow, fast) : element_at<T>(matrix, fast, slow));
}

// The whole product would take the CPU minutes. This takes 128 rows and 128 columns, placed so that every tile of
// 128 by 128, and every row and column within a tile, has its share, and checks each element where two cross.
template <typename T>
void verify_product(const T* c, unsigned size) {
  constexpr unsigned lines = 128;
  const auto line = [&](unsigned n, unsigned step) { return (n * (size / 128) / lines * 128) + (n * step % 128); };
  HostArray<double> columns(std::size_t{lines} * size);
  for (unsigned n = 0; n < lines * size; ++n) columns[n] = element_at<T>(1, line(n % lines, 29), n / lines);

  // Rounding in FP32 sums grows with their length; one term lost is a thousand times that. BF16 keeps 8 bits of a
  // result.
  const double absolute = 1.5e-7 * size;
  const double relative = sizeof(T) == sizeof(float) ? 0 : 1.0 / 256;
  HostArray<T> row(size);
  for (unsigned m = 0; m < lines; ++m) {
    const unsigned i = line(m, 37);
    CUDA_CALL(cudaMemcpy(row.data(), c + (std::size_t{i} * size), size * sizeof(T), cudaMemcpyDeviceToHost));
    double sums[lines] = {};
    for (unsigned k = 0; k < size; ++k) {
      const double a = element_at<T>(0, i, k);
      for (unsigned n = 0; n < lines; ++n) sums[n] += a * columns[(k * lines) + n];
    }
    for (unsigned n = 0; n < lines; ++n) {
      const double got = static_cast<float>(row[line(n, 29)]);
      if (std::fabs(got - sums[n]) <= absolute + (relative * std::fabs(sums[n]))) continue;
      fail("element (%u, %u) of %u squared is %.8g, and should be %.8g", i, line(n, 29), size, got, sums[n]);
    }
  }
}

// `multiply` takes A, B, C and their size, which is 8192 where memory allows, and at least 2048.
template <typename T, typename Multiply>
void time_gemm(Layout layout, Multiply multiply) {
  unsigned size = 8192;
  while (size > 2048 && std::size_t{4} * size * size * sizeof(T) > free_memory()) size /= 2;
  const std::size_t elements = std::size_t{size} * size;
  const DeviceArray<T> a(elements);
  const DeviceArray<T> b(elements);
  const DeviceArray<T> c(elements);
  fill_matrix<<<blocks_for(elements), block_size>>>(a.data(), 0, size, layout);
  fill_matrix<<<blocks_for(elements), block_size>>>(b.data(), 1, size, layout);
  const double seconds = median_seconds([&] { multiply(a.data(), b.data(), c.data(), static_cast<int>(size)); });
  verify_product(c.data(), size);
  report_rate(2e-12 * static_cast<double>(elements) * size / seconds, "TFLOP/s");
}

inline void skip_without_bf16() {
  if (device_attribute(cudaDevAttrComputeCapabilityMajor) < 8) skip("this GPU has no tensor cores for BF16");
}

}  // namespace suite
