// A sustained load: matrix products and copies take turns, and every result is verified.

#include <chrono>
#include <optional>

#include "hardware/hardware.h"
#include "hardware/words.cuh"
#include "speed/gemm.cuh"
#include "speed/multiply.h"

namespace suite {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// Times work on the GPU's own clock, so that a rate leaves out the verification.
class Timer {
 public:
  Timer() {
    for (cudaEvent_t& mark : marks_) CUDA_CALL(cudaEventCreate(&mark));
  }
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer() {
    for (cudaEvent_t mark : marks_) static_cast<void>(cudaEventDestroy(mark));
  }

  void start() const { CUDA_CALL(cudaEventRecord(marks_[0])); }
  void stop() const { CUDA_CALL(cudaEventRecord(marks_[1])); }
  // Call it once the work has ended.
  double seconds() const {
    float milliseconds = 0;
    CUDA_CALL(cudaEventElapsedTime(&milliseconds, marks_[0], marks_[1]));
    return milliseconds / 1e3;
  }

 private:
  cudaEvent_t marks_[2] = {};
};

// The first product is checked against the CPU. Each later one must have the same bits.
template <typename T>
class Products {
 public:
  using Multiply = void (*)(const T*, const T*, T*, int);
  static constexpr const char* unit = "TFLOP/s";

  Products(unsigned size, Layout layout, Multiply multiply)
      : size_(size), multiply_(multiply), a_(elements()), b_(elements()), first_(elements()), later_(elements()) {
    fill_matrix<<<blocks_for(elements()), block_size>>>(a_.data(), 0, size, layout);
    fill_matrix<<<blocks_for(elements()), block_size>>>(b_.data(), 1, size, layout);
    multiply_(a_.data(), b_.data(), first_.data(), static_cast<int>(size));
    await_kernel();
    verify_product(first_.data(), size);
  }

  double work() const { return 2e-12 * static_cast<double>(elements()) * size_; }

  void run(const Timer& timer, const Verifier& verifier, const char* name) const {
    CUDA_CALL(cudaMemsetAsync(later_.data(), 0xff, later_.bytes()));  // or the last result would pass for this one
    timer.start();
    multiply_(a_.data(), b_.data(), later_.data(), static_cast<int>(size_));
    timer.stop();
    verifier.expect_equal({later_.data(), later_.bytes()}, first_.data(), name);
  }

 private:
  std::size_t elements() const { return std::size_t{size_} * size_; }

  unsigned size_;
  Multiply multiply_;
  DeviceArray<T> a_;
  DeviceArray<T> b_;
  DeviceArray<T> first_;
  DeviceArray<T> later_;
};

// Each copy has new data, so that the last one cannot pass for it.
class Copies {
 public:
  static constexpr const char* unit = "GB/s";

  explicit Copies(std::size_t words) : from_(words), to_(words) {}

  double work() const { return 2e-9 * static_cast<double>(to_.bytes()); }  // read, and written

  void run(const Timer& timer, const Verifier& verifier, const char* name) {
    const Pattern pattern{to_.data(), ++copies_};
    fill({from_.data(), from_.bytes()}, pattern);
    timer.start();
    CUDA_CALL(cudaMemcpyAsync(to_.data(), from_.data(), to_.bytes(), cudaMemcpyDeviceToDevice));
    timer.stop();
    verifier.expect_pattern({to_.data(), to_.bytes()}, pattern, name);
  }

 private:
  DeviceArray<Word> from_;
  DeviceArray<Word> to_;
  Word copies_ = 0;
};

// Repeats one load for a quarter of a second, and reports its rate. A GPU that hangs therefore goes silent.
template <typename Load>
void take_turn(Load& load, const Verifier& verifier, const char* name) {
  const Timer timer;
  const Clock::time_point start = Clock::now();
  double work = 0;
  double seconds = 0;
  do {
    load.run(timer, verifier, name);
    work += load.work();
    seconds += timer.seconds();
  } while (seconds_since(start) < 0.25);
  report_sample(name, work / seconds, Load::unit);
}

// The loads take 40 bytes for each element of a matrix. Half of the free memory is left to others.
unsigned matrix_size() {
  unsigned size = 8192;
  while (size > 2048 && std::size_t{40} * size * size > free_memory() / 2) size /= 2;
  return size;
}

void multiply_typed_bf16(const Bfloat16* a, const Bfloat16* b, Bfloat16* c, int size) {
  multiply_bf16(a, b, c, size);
}

}  // namespace

void check_soak() {
  if (requested_seconds() <= 0) skip("it runs only under `kitprobe validate --soak`");
  const Verifier verifier;
  const unsigned size = matrix_size();
  std::optional<Products<Bfloat16>> bf16;
  if (why_no_bf16() == nullptr) bf16.emplace(size, Layout::k_is_fast, multiply_typed_bf16);
  const Products<float> fp32(size, Layout::k_is_slow, multiply_fp32);
  Copies copies(std::size_t{size} * size);

  for (const Clock::time_point start = Clock::now(); seconds_since(start) < requested_seconds();) {
    if (bf16) take_turn(*bf16, verifier, "gemm-bf16");
    take_turn(fp32, verifier, "gemm-fp32");
    take_turn(copies, verifier, "copy-memcpy");
  }
}

}  // namespace suite
