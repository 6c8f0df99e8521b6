// The instruction checks, one for each table. cuda/checks.cu gives them their names.
#pragma once

namespace suite::instructions {

void check_float();
void check_conversion();
void check_integer();
void check_load();
void check_store();
void check_atomic();
void check_warp();
void check_tensor();
void check_cxx();

}  // namespace suite::instructions
