// The shared library: the registry, and a kernel of its own. It cannot call the harness, which is in the program.

#include <cstring>

#include "features/registry.h"

namespace suite {
namespace {

struct Entry {
  const char* name;
  Operator launch;
};

Entry entries[4];

__global__ void triple(const int* in, int* out, unsigned size) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < size) out[i] = 3 * in[i];
}

cudaError_t launch_triple(const int* in, int* out, unsigned size) {
  constexpr unsigned threads = 128;
  triple<<<(size + threads - 1) / threads, threads>>>(in, out, size);
  return cudaGetLastError();
}

struct Registration {
  Registration() { register_operator("triple", launch_triple); }
};

const Registration registration;

}  // namespace

bool register_operator(const char* name, Operator launch) {
  for (Entry& entry : entries) {
    if (entry.name != nullptr) continue;
    entry = {name, launch};
    return true;
  }
  return false;
}

Operator find_operator(const char* name) {
  for (const Entry& entry : entries) {
    if (entry.name != nullptr && std::strcmp(entry.name, name) == 0) return entry.launch;
  }
  return nullptr;
}

}  // namespace suite
