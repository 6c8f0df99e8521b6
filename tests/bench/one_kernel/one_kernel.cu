#include <cstdio>

__global__ void answer(int* result) {
  *result = 42;
}

int main() {
  int* on_device = nullptr;
  int result = 0;
  cudaMalloc(&on_device, sizeof result);
  answer<<<1, 1>>>(on_device);
  cudaMemcpy(&result, on_device, sizeof result, cudaMemcpyDeviceToHost);
  std::printf("%d\n", result);
  return result == 42 ? 0 : 1;
}
