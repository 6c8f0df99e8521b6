#include <cstdio>
#include <filesystem>

int main() {
  int runtime = 0;
  cudaRuntimeGetVersion(&runtime);
  const int architectures[] = {__CUDA_ARCH_LIST__};
  std::printf("nvcc %d.%d, runtime %d, gcc %d, file %s, architectures", __CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__,
              runtime, __GNUC__, (std::filesystem::path("a") / "b.txt").filename().c_str());
  for (const int architecture : architectures) std::printf(" %d", architecture);
}
