// What each layer should compute, in double precision and straight from its definition.
#pragma once

#include <cmath>

namespace suite::layers {

// The nearest value with so many significant bits, ties to even.
inline double round_to_bits(double value, int bits) {
  int exponent = 0;
  const double fraction = std::frexp(value, &exponent);
  return std::ldexp(std::nearbyint(std::ldexp(fraction, bits)), exponent - bits);
}

// The sum of term(0) to term(count - 1).
template <typename Term>
double sum_of(int count, Term term) {
  double total = 0;
  for (int i = 0; i < count; ++i) total += static_cast<double>(term(i));
  return total;
}

template <typename Term>
double mean_of(int count, Term term) {
  return sum_of(count, term) / count;
}

// Softmax is exp(x - this). A double has the range to do without subtracting the maximum.
template <typename Term>
double log_sum_exp(int count, Term term) {
  return std::log(sum_of(count, [&](int i) { return std::exp(static_cast<double>(term(i))); }));
}

struct Moments {
  double mean;
  double variance;  // of the population, as batch normalisation takes it
};

template <typename Term>
Moments moments_of(int count, Term term) {
  const double mean = mean_of(count, term);
  return {mean, mean_of(count, [&](int i) { return std::pow(static_cast<double>(term(i)) - mean, 2); })};
}

inline double normalise(double value, Moments moments, double epsilon) {
  return (value - moments.mean) / std::sqrt(moments.variance + epsilon);
}

// A matrix stored by rows, or by columns if it is transposed.
struct Matrix {
  const float* values;
  int rows;
  int columns;
  bool transposed = false;

  double at(int row, int column) const {
    return static_cast<double>(values[transposed ? column * rows + row : row * columns + column]);
  }
};

// An element of a*b, with the inputs first rounded to `bits` significant bits.
inline double product(const Matrix& a, const Matrix& b, int row, int column, int bits = 24) {
  return sum_of(a.columns,
                [&](int k) { return round_to_bits(a.at(row, k), bits) * round_to_bits(b.at(k, column), bits); });
}

inline double silu(double x) {
  return x * (1 + std::tanh(x / 2)) / 2;
}

// By central difference, good to 1e-9, so that it shares no algebra with the kernel.
inline double silu_slope(double x) {
  constexpr double step = 1e-5;
  return (silu(x + step) - silu(x - step)) / (2 * step);
}

// One spatial axis of a convolution, which maps an image to features. Its transpose maps them back.
struct Axis {
  int image = 1;
  int taps = 1;
  int stride = 1;
  int padding = 0;
  int dilation = 1;
  int features = (image + 2 * padding - dilation * (taps - 1) - 1) / stride + 1;
};

// Tensors are NCDHW, and weights are [feature channel][image channel][depth][height][width].
struct Convolution {
  int batch;
  int image_channels;
  int feature_channels;
  Axis depth;
  Axis height;
  Axis width;

  int image_volume() const { return depth.image * height.image * width.image; }
  int feature_volume() const { return depth.features * height.features * width.features; }
  int tap_volume() const { return depth.taps * height.taps * width.taps; }
};

// Calls visit(image, feature, tap) for every position on the axis that is not in the padding.
template <typename Visit>
void each_tap(const Axis& axis, Visit visit) {
  for (int feature = 0; feature < axis.features; ++feature) {
    for (int tap = 0; tap < axis.taps; ++tap) {
      const int image = feature * axis.stride + tap * axis.dilation - axis.padding;
      if (image >= 0 && image < axis.image) visit(image, feature, tap);
    }
  }
}

// Calls visit(image, feature, weight) with the indices of every product that a convolution is made of.
template <typename Visit>
void each_connection(const Convolution& shape, Visit visit) {
  const Axis& h = shape.height;
  const Axis& w = shape.width;
  const auto connect = [&](int image, int feature, int weight) {
    each_tap(shape.depth, [&](int image_z, int feature_z, int tap_z) {
      each_tap(h, [&](int image_y, int feature_y, int tap_y) {
        each_tap(w, [&](int image_x, int feature_x, int tap_x) {
          visit(image + (image_z * h.image + image_y) * w.image + image_x,
                feature + (feature_z * h.features + feature_y) * w.features + feature_x,
                weight + (tap_z * h.taps + tap_y) * w.taps + tap_x);
        });
      });
    });
  };
  for (int n = 0; n < shape.batch; ++n) {
    for (int f = 0; f < shape.feature_channels; ++f) {
      for (int c = 0; c < shape.image_channels; ++c) {
        connect((n * shape.image_channels + c) * shape.image_volume(),
                (n * shape.feature_channels + f) * shape.feature_volume(),
                (f * shape.image_channels + c) * shape.tap_volume());
      }
    }
  }
}

// Adds the convolution, or its transpose, to `output`.
inline void convolve(const Convolution& shape, bool transposed, const float* input, const float* weights,
                     double* output) {
  each_connection(shape, [&](int image, int feature, int weight) {
    output[transposed ? image : feature] +=
        static_cast<double>(input[transposed ? feature : image]) * static_cast<double>(weights[weight]);
  });
}

// Adds softmax(q*k^T / sqrt(width))*v over `keys` keys to `output`, for one query.
inline void attend(const float* query, const float* k, const float* v, int keys, int width, double* output) {
  const auto score = [&](int key) {
    return sum_of(width,
                  [&](int i) { return static_cast<double>(query[i]) * static_cast<double>(k[key * width + i]); }) /
           std::sqrt(width);
  };
  const double normaliser = log_sum_exp(keys, score);
  for (int key = 0; key < keys; ++key) {
    const double weight = std::exp(score(key) - normaliser);
    for (int i = 0; i < width; ++i) output[i] += weight * static_cast<double>(v[key * width + i]);
  }
}

}  // namespace suite::layers
