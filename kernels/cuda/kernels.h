// The checks of this directory. checks.cu gives them their names and order.
#pragma once

namespace suite {

void check_filesystem();
void check_launch();
void check_memcpy_to_device();
void check_memcpy_to_host();
void check_memcpy_on_device();
void check_saxpy();
void check_reduce_atomic();
void check_matmul_shared();
void check_fp16();
void check_device_link();

}  // namespace suite
