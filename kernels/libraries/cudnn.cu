// cuDNN: a padded, strided convolution in NCHW, through calls that versions 8 and 9 both have.

#include <cudnn.h>

#include "cuda/device.cuh"
#include "libraries/gpu_check.h"

#define CUDNN_CALL(call) require_status((call), #call)

namespace suite {
namespace {

constexpr int batch = 3;
constexpr int channels = 5;
constexpr int height = 17;
constexpr int width = 13;
constexpr int filters = 7;
constexpr int taps = 3;
constexpr int padding = 1;
constexpr int stride = 2;
constexpr int out_height = ((height + (2 * padding) - taps) / stride) + 1;
constexpr int out_width = ((width + (2 * padding) - taps) / stride) + 1;

void require_status(cudnnStatus_t status, const char* call) {
#if CUDNN_MAJOR >= 9
  const bool no_memory = status == CUDNN_STATUS_INTERNAL_ERROR_HOST_ALLOCATION_FAILED ||
                         status == CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED;
#else
  const bool no_memory = status == CUDNN_STATUS_ALLOC_FAILED;
#endif
  if (no_memory) require_success(cudaErrorMemoryAllocation, call);
  if (status != CUDNN_STATUS_SUCCESS) fail("%s from %s", cudnnGetErrorString(status), call);
}

double reference(const HostArray<float>& images, const HostArray<float>& weights, int index) {
  const int left = (index % out_width * stride) - padding;
  const int top = (index / out_width % out_height * stride) - padding;
  const int filter = index / (out_width * out_height) % filters;
  const int image = index / (out_width * out_height * filters);
  double sum = 0;
  for (int tap = 0; tap < channels * taps * taps; ++tap) {
    const int column = left + (tap % taps);
    const int row = top + (tap / taps % taps);
    const int plane = (image * channels) + (tap / (taps * taps));
    if (row < 0 || row >= height || column < 0 || column >= width) continue;
    sum += static_cast<double>(images[(((plane * height) + row) * width) + column]) *
           weights[(filter * channels * taps * taps) + tap];
  }
  return sum;
}

void convolve() {
  const auto images = seeded<float>(batch * channels * height * width, 10, -1, 1);
  const auto weights = seeded<float>(filters * channels * taps * taps, 11, -1, 1);
  const DeviceArray<float> device_images(images);
  const DeviceArray<float> device_weights(weights);
  const DeviceArray<float> output(batch * filters * out_height * out_width);

  cudnnHandle_t handle = nullptr;
  cudnnTensorDescriptor_t x = nullptr;
  cudnnTensorDescriptor_t y = nullptr;
  cudnnFilterDescriptor_t w = nullptr;
  cudnnConvolutionDescriptor_t convolution = nullptr;
  CUDNN_CALL(cudnnCreate(&handle));
  CUDNN_CALL(cudnnCreateTensorDescriptor(&x));
  CUDNN_CALL(cudnnCreateTensorDescriptor(&y));
  CUDNN_CALL(cudnnCreateFilterDescriptor(&w));
  CUDNN_CALL(cudnnCreateConvolutionDescriptor(&convolution));
  CUDNN_CALL(cudnnSetTensor4dDescriptor(x, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, batch, channels, height, width));
  CUDNN_CALL(cudnnSetTensor4dDescriptor(y, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, batch, filters, out_height, out_width));
  CUDNN_CALL(cudnnSetFilter4dDescriptor(w, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, filters, channels, taps, taps));
  CUDNN_CALL(cudnnSetConvolution2dDescriptor(convolution, padding, padding, stride, stride, 1, 1,
                                             CUDNN_CROSS_CORRELATION, CUDNN_DATA_FLOAT));
  CUDNN_CALL(cudnnSetConvolutionMathType(convolution, CUDNN_FMA_MATH));  // the default allows TF32

  constexpr auto algorithm = CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM;  // takes every shape, with no search
  constexpr float alpha = 1;
  constexpr float beta = 0;
  std::size_t bytes = 0;
  CUDNN_CALL(cudnnGetConvolutionForwardWorkspaceSize(handle, x, w, convolution, y, algorithm, &bytes));
  const DeviceArray<char> workspace(bytes + 1);  // never empty
  CUDNN_CALL(cudnnConvolutionForward(handle, &alpha, x, device_images.data(), w, device_weights.data(), convolution,
                                     algorithm, workspace.data(), bytes, &beta, y, output.data()));
  await_kernel();
  CUDNN_CALL(cudnnDestroyConvolutionDescriptor(convolution));
  CUDNN_CALL(cudnnDestroyFilterDescriptor(w));
  CUDNN_CALL(cudnnDestroyTensorDescriptor(y));
  CUDNN_CALL(cudnnDestroyTensorDescriptor(x));
  CUDNN_CALL(cudnnDestroy(handle));

  // 45 roundings of at most 2^-21 each, as the sums stay under 16. TF32 would be off by about 1e-3.
  expect_each(output.download(), 3e-5, [&](std::size_t i) { return reference(images, weights, static_cast<int>(i)); });
}

}  // namespace

void check_library_on_gpu() {
  on_device<convolve>();
}

}  // namespace suite
