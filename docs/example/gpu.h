#pragma once

#include <array>
#include <string>

// How often each of the 256 bytes occurs.
using Histogram = std::array<unsigned long long, 256>;

// Why there is no GPU to count on, or nothing where there is one. Both throw where the runtime fails.
std::string why_no_gpu();
Histogram count_on_gpu(const std::string& bytes);
