#include <algorithm>

#include "paddle/extension.h"

#ifdef PADDLE_WITH_DNNL
#include "paddle/phi/core/storage_properties.h"
static_assert(sizeof(phi::OneDNNStorageProperties) > sizeof(dnnl::memory::desc));
#endif

namespace {

std::vector<paddle::Tensor> scale(const paddle::Tensor& in, float factor) {
  paddle::Tensor out = paddle::empty_like(in);
  std::transform(in.data<float>(), in.data<float>() + in.numel(), out.data<float>(),
                 [factor](float value) { return value * factor; });
  return {out};
}

}  // namespace

PD_BUILD_OP(sample_scale).Inputs({"X"}).Outputs({"Out"}).Attrs({"factor: float"}).SetKernelFn(PD_KERNEL(scale));
