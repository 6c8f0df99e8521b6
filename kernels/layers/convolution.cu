// Convolutions and their transposes, with stride, padding and dilation. Two dimensions are three with a depth of one.

#include "layers/common.cuh"

namespace suite::layers {
namespace {

// The position in the image that a tap of a feature reads, or -1 in the padding.
__device__ int image_under(const Axis& axis, int feature, int tap) {
  const int position = feature * axis.stride - axis.padding + tap * axis.dilation;
  return position >= 0 && position < axis.image ? position : -1;
}

// The feature whose tap reads a position in the image, or -1 if there is none.
__device__ int feature_over(const Axis& axis, int image, int tap) {
  const int offset = image + axis.padding - tap * axis.dilation;
  if (offset < 0 || offset % axis.stride != 0) return -1;
  return offset / axis.stride < axis.features ? offset / axis.stride : -1;
}

// One thread gathers one output, where the reference scatters.
template <bool transposed>
__global__ void gather_taps(Convolution shape, const float* input, const float* weights, float* output, int size) {
  const int i = global_thread();
  if (i >= size) return;
  const Axis axes[] = {shape.depth, shape.height, shape.width};
  const int input_channels = transposed ? shape.feature_channels : shape.image_channels;
  const int output_channels = transposed ? shape.image_channels : shape.feature_channels;
  int position[3];
  int rest = i;
  for (int a = 2; a >= 0; --a) {
    const int extent = transposed ? axes[a].image : axes[a].features;
    position[a] = rest % extent;
    rest /= extent;
  }
  const int channel = rest % output_channels;
  const int item = rest / output_channels;
  const int taps = axes[0].taps * axes[1].taps * axes[2].taps;

  float total = 0;
  for (int c = 0; c < input_channels; ++c) {
    const int filter = transposed ? c * output_channels + channel : channel * input_channels + c;
    for (int t = 0; t < taps; ++t) {
      const int tap[] = {t / (axes[1].taps * axes[2].taps), t / axes[2].taps % axes[1].taps, t % axes[2].taps};
      int source = item * input_channels + c;
      bool inside = true;
      for (int a = 0; a < 3; ++a) {
        const int at =
            transposed ? feature_over(axes[a], position[a], tap[a]) : image_under(axes[a], position[a], tap[a]);
        inside = inside && at >= 0;
        source = source * (transposed ? axes[a].features : axes[a].image) + at;
      }
      if (inside) total += input[source] * weights[filter * taps + t];
    }
  }
  output[i] = total;
}

template <bool transposed>
void convolve_and_compare(const Convolution& shape) {
  const int image_size = shape.batch * shape.image_channels * shape.image_volume();
  const int feature_size = shape.batch * shape.feature_channels * shape.feature_volume();
  const int size = transposed ? image_size : feature_size;
  const auto input = whole_numbers(transposed ? feature_size : image_size, 313, -200, 200);
  const auto weights =
      whole_numbers(shape.feature_channels * shape.image_channels * shape.tap_volume(), 314, -200, 200);
  const DeviceArray<float> device_input(input);
  const DeviceArray<float> device_weights(weights);
  const DeviceArray<float> output(size);

  gather_taps<transposed>
      <<<blocks_for(size), block_size>>>(shape, device_input.data(), device_weights.data(), output.data(), size);
  await_kernel();

  HostArray<double> wanted(size);
  convolve(shape, transposed, input.data(), weights.data(), wanted.data());
  // At most 150 products of whole numbers up to 200 stay below 2^24.
  expect_each(output.download(), exactly, [&](std::size_t i) { return wanted[i]; });
}

// Each axis is {image, taps, stride, padding, dilation}.
Convolution flat() {
  return {3, 5, 7, {}, {23, 3, 2, 1, 1}, {37, 5, 3, 3, 2}};
}

Convolution solid() {
  return {2, 3, 5, {7, 3, 2, 1, 1}, {11, 2, 1, 1, 3}, {13, 5, 3, 2, 1}};
}

}  // namespace

void check_conv2d() {
  convolve_and_compare<false>(flat());
}

void check_conv3d() {
  convolve_and_compare<false>(solid());
}

void check_conv2d_transposed() {
  convolve_and_compare<true>(flat());
}

void check_conv3d_transposed() {
  convolve_and_compare<true>(solid());
}

}  // namespace suite::layers
