// ReLU, GELU, SiLU and tanh.

#include "cuda/device.cuh"
#include "harness/float_flags.h"
#include "operators/operators.h"
#include "operators/reference.h"

namespace suite::operators {
namespace {

struct Relu {
  __device__ float operator()(float x) const { return fmaxf(x, 0.0F); }
};
struct Gelu {
  __device__ float operator()(float x) const { return 0.5F * x * (1.0F + erff(x * 0.70710678F)); }
};
struct Silu {
  __device__ float operator()(float x) const { return x / (1.0F + expf(-x)); }
};
struct Tanh {
  __device__ float operator()(float x) const { return tanhf(x); }
};

template <typename Activation>
__global__ void activate(const float* x, float* y, unsigned size) {
  const unsigned i = global_thread();
  if (i < size) y[i] = Activation()(x[i]);
}

template <typename Activation, typename Reference>
void check_activation(double tolerance, Reference wanted) {
  constexpr unsigned size = 50021;
  const auto x = seeded<float>(size, 101, -7.5, 7.5);
  const DeviceArray<float> device_x(x);
  const DeviceArray<float> y(size);
  activate<Activation><<<blocks_for(size), block_size>>>(device_x.data(), y.data(), size);
  await_kernel();
  expect_each(y.download(), tolerance, [&](std::size_t i) { return wanted(static_cast<double>(x[i])); });
}

// erff and expf err by two units in the last place (AMD's erff by four), and two roundings follow. Under 8, a unit
// is 2^-21 at most.
constexpr double eight_units = 0x1p-18;

}  // namespace

void check_relu() {
  check_activation<Relu>(exactly, reference::relu);
}

void check_gelu() {
  check_activation<Gelu>(eight_units, reference::gelu);
}

void check_silu() {
  check_activation<Silu>(eight_units, reference::silu);
}

void check_tanh() {
  // tanhf errs by two units in the last place, of values up to 1. The fast one has 11 good bits.
  check_activation<Tanh>(preset_flags().fast_math ? 0x1p-11 : 0x1p-22, [](double x) { return std::tanh(x); });
}

}  // namespace suite::operators
