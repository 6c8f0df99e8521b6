#pragma once

namespace suite {

void check_memory();
void check_soak();

}  // namespace suite
