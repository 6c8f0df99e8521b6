#pragma once

namespace suite {

// Each library's .cu file defines this. It is the last check of its process, so a failure may leave handles open.
void check_library_on_gpu();

}  // namespace suite
