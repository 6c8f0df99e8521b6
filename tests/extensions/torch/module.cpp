// Importing the module registers its operators. It needs no pybind11, whose headers take a minute to compile.

#include <ATen/core/Tensor.h>
#include <ATen/ops/empty_like.h>
#include <Python.h>
#include <c10/cuda/CUDAGuard.h>
#include <torch/library.h>

#include "kernel.h"

namespace {

at::Tensor scale(const at::Tensor& in, double factor) {
  TORCH_CHECK(in.is_cuda() && in.is_contiguous(), "scale takes a contiguous tensor on a GPU");
  const c10::cuda::CUDAGuard guard(in.device());
  at::Tensor out = at::empty_like(in);
  const cudaError_t error = launch_scale(in.data_ptr<float>(), out.data_ptr<float>(), static_cast<float>(factor),
                                         in.numel(), c10::cuda::getCurrentCUDAStream());
  TORCH_CHECK(error == cudaSuccess, cudaGetErrorString(error));
  return out;
}

// A std::string crosses the border both ways, which takes the same ABI on both sides.
std::string describe(std::string name, const at::Tensor& tensor) {
  return name + " is a " + tensor.toString();
}

PyModuleDef definition{PyModuleDef_HEAD_INIT, "scale", nullptr, -1, nullptr};

}  // namespace

TORCH_LIBRARY(sample, library) {
  library.def("scale", &scale);
  library.def("describe", &describe);
}

PyMODINIT_FUNC PyInit_scale() {
  return PyModule_Create(&definition);
}
