// A dense layer, y = SiLU(x*w + bias), in one kernel, and its gradients by x, w and bias.

#include "layers/common.cuh"

namespace suite::layers {
namespace {

constexpr int samples = 43;
constexpr int inputs = 67;
constexpr int outputs = 29;

__device__ float affine(const float* x, const float* w, const float* bias, int i) {
  float z = bias[i % outputs];
  for (int k = 0; k < inputs; ++k) z += x[i / outputs * inputs + k] * w[k * outputs + i % outputs];
  return z;
}

__global__ void forward(const float* x, const float* w, const float* bias, float* y) {
  const int i = global_thread();
  if (i >= samples * outputs) return;
  const float z = affine(x, w, bias, i);
  y[i] = z / (1 + expf(-z));
}

// Takes the gradient back through the activation, and to the bias. dbias starts at zero.
__global__ void through_activation(const float* x, const float* w, const float* bias, const float* dy, float* dz,
                                   float* dbias) {
  const int i = global_thread();
  if (i >= samples * outputs) return;
  const float z = affine(x, w, bias, i);
  const float sigmoid = 1 / (1 + expf(-z));
  dz[i] = dy[i] * sigmoid * (1 + z * (1 - sigmoid));
  atomicAdd(dbias + i % outputs, dz[i]);
}

__global__ void to_inputs(const float* dz, const float* w, float* dx) {
  const int i = global_thread();
  if (i >= samples * inputs) return;
  float total = 0;
  for (int k = 0; k < outputs; ++k) total += dz[i / inputs * outputs + k] * w[i % inputs * outputs + k];
  dx[i] = total;
}

__global__ void to_weights(const float* dz, const float* x, float* dw) {
  const int i = global_thread();
  if (i >= inputs * outputs) return;
  float total = 0;
  for (int k = 0; k < samples; ++k) total += x[k * inputs + i / outputs] * dz[k * outputs + i % outputs];
  dw[i] = total;
}

struct Layer {
  HostArray<float> x = seeded<float>(samples * inputs, 309, -1, 1);
  HostArray<float> w = seeded<float>(inputs * outputs, 310, -0.5, 0.5);
  HostArray<float> bias = seeded<float>(outputs, 311, -1, 1);
  DeviceArray<float> device_x{x};
  DeviceArray<float> device_w{w};
  DeviceArray<float> device_bias{bias};

  double before_activation(std::size_t index) const {
    const int i = static_cast<int>(index);
    return product({x.data(), samples, inputs}, {w.data(), inputs, outputs}, i / outputs, i % outputs) +
           bias[i % outputs];
  }
};

// 67 additions below 8, each off by at most 2^-22, and the activation. A gradient sums up to 43 such errors, but of
// either sign and far below that bound.
constexpr double tolerance = 2e-5;

}  // namespace

void check_fused_gemm() {
  const Layer layer{};
  const DeviceArray<float> y(samples * outputs);

  forward<<<blocks_for(samples * outputs), block_size>>>(layer.device_x.data(), layer.device_w.data(),
                                                         layer.device_bias.data(), y.data());
  await_kernel();

  expect_each(y.download(), tolerance, [&](std::size_t i) { return silu(layer.before_activation(i)); });
}

void check_fused_gemm_gradient() {
  const Layer layer{};
  const auto dy = seeded<float>(samples * outputs, 312, -1, 1);
  const DeviceArray<float> device_dy(dy);
  const DeviceArray<float> dz(dy.size());
  const DeviceArray<float> dx(layer.x.size());
  const DeviceArray<float> dw(layer.w.size());
  const DeviceArray<float> dbias(outputs);
  CUDA_CALL(cudaMemset(dbias.data(), 0, dbias.bytes()));

  through_activation<<<blocks_for(dy.size()), block_size>>>(layer.device_x.data(), layer.device_w.data(),
                                                            layer.device_bias.data(), device_dy.data(), dz.data(),
                                                            dbias.data());
  await_kernel();
  to_inputs<<<blocks_for(layer.x.size()), block_size>>>(dz.data(), layer.device_w.data(), dx.data());
  await_kernel();
  to_weights<<<blocks_for(layer.w.size()), block_size>>>(dz.data(), layer.device_x.data(), dw.data());
  await_kernel();

  HostArray<double> wanted_dz(dy.size());
  for (std::size_t i = 0; i < dy.size(); ++i) wanted_dz[i] = dy[i] * silu_slope(layer.before_activation(i));
  expect_each(dbias.download(), tolerance,
              [&](std::size_t i) { return sum_of(samples, [&](int n) { return wanted_dz[n * outputs + i]; }); });
  expect_each(dx.download(), tolerance, [&](std::size_t i) {
    return sum_of(outputs,
                  [&](int o) { return wanted_dz[i / inputs * outputs + o] * layer.w[i % inputs * outputs + o]; });
  });
  expect_each(dw.download(), tolerance, [&](std::size_t i) {
    return sum_of(samples,
                  [&](int n) { return wanted_dz[n * outputs + i % outputs] * layer.x[n * inputs + i / outputs]; });
  });
}

}  // namespace suite::layers
