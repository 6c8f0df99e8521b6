#pragma once

#include <cstddef>
#include <functional>

namespace kitprobe {

// Calls work(0) to work(count - 1) on up to `jobs` threads. An exception is rethrown after all threads finish.
void in_parallel(std::size_t count, unsigned jobs, const std::function<void(std::size_t)>& work);

}  // namespace kitprobe
