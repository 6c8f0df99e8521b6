// The checks of elementwise operators, random numbers and data movement.
#pragma once

namespace suite::operators {

void check_relu();
void check_gelu();
void check_silu();
void check_tanh();
void check_divide_broadcast();
void check_divide_special();
void check_logical();
void check_adam();
void check_large_index();
void check_dropout();
void check_normal();
void check_memcpy_pinned();
void check_memcpy_async();
void check_memcpy_pitched();
void check_gather();
void check_stack();
void check_embedding_hashed();
void check_neighbour_sampling();

}  // namespace suite::operators
