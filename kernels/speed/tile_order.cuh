// The order in which a matrix product works through the tiles of its result.
#pragma once

namespace suite {

struct Corner {
  unsigned row;
  unsigned column;
};

template <unsigned rows, unsigned columns>
struct TileOrder {
  __host__ __device__ static unsigned count(unsigned size) { return (size / rows) * (size / columns); }

  // Tiles go column by column through a band of 2048 rows. Those that run at the same time then lie in a near square,
  // and share their inputs in the L2 cache.
  __device__ static Corner corner(unsigned tile, unsigned size) {
    constexpr unsigned band = 2048 / rows;
    const unsigned in_band = band * (size / columns);
    return {((tile / in_band * band) + (tile % band)) * rows, tile % in_band / band * columns};
  }
};

}  // namespace suite
