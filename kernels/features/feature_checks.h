// The checks of the toolchain's features, one family to a file.
#pragma once

namespace suite {

void check_machine_code();
void check_ptx_jit();
void check_shared_library();
void check_thrust();
void check_cub();
void check_streams_events();
void check_cuda_graph();
void check_device_standard();
void check_sm90a();
void check_peer_copy();

}  // namespace suite
