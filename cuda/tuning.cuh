// Tile shapes and thresholds of the front kernels, chosen on an H100.
#pragma once
#include "factor/kernels.h"
#include "tile.cuh"

namespace {

// Panel tiles are square, so that a row of tiles waits for one counter. Several must be resident to
// hide each other's assembly and waiting. Complex sums take twice the registers.
using panel_tile = tile_shape<BLOCK, BLOCK, 32, 32, 3, IS_COMPLEX ? 2 : 3>;

// A panel tile multiplies by this many rows of the inverted block at a time, to save shared memory.
constexpr int INVERSE_SLAB = IS_COMPLEX ? 16 : 32;

// A diagonal tile is assembled before so many last block columns, while it would only wait for
// them.
constexpr int LATE_COLUMNS = 2;

// Contributions of small fronts are bound by latency, so they get the most resident blocks.
using narrow_tile = tile_shape<BLOCK, BLOCK, 32, 32, 2, IS_COMPLEX ? 2 : 4>;

// Warps of 64 x 32 keep shared memory off the critical path; two blocks hide each other's assembly.
// Single sums take half the registers, so the tile is twice as wide.
using plain_wide_tile = tile_shape<WIDE_BLOCK, BLOCK << IS_SINGLE, 64, 32 << IS_SINGLE, 3, 2>;
using warpgroup_tile = tile_shape<WIDE_BLOCK, WIDE_BLOCK, 32, WIDE_BLOCK, 3, 2>;

// The host knows only the plain one, and launches either under this name.
struct wide_tile
    : std::conditional_t<IS_SINGLE && HAS_WARPGROUP_MMA, warpgroup_tile, plain_wide_tile> {};
static_assert(sizeof(panel_product<wide_tile, FORM_GENERAL>::pipeline) <=
              sizeof(panel_product<plain_wide_tile, FORM_GENERAL>::pipeline));

// A block draws several narrow tiles at once, as long as it still draws often enough to end with
// the others.
constexpr unsigned LONGEST_RUN = 8, RUNS_PER_BLOCK = 8;

// Rows of contribution tiles that advance together, so that their operands stay in the L2 cache.
constexpr int TILE_BAND = 8;

// Children whose maps are looked up together, to overlap the latencies.
constexpr int CHILD_BATCH = 8;

// Global loads that a thread has in flight while it assembles.
constexpr int LOADS_IN_FLIGHT = IS_COMPLEX ? 8 : 16, SLOT_LOADS = 6;

// A block keeps its pivots in order if none is small beside the equilibrated entries, and if its
// multipliers are no larger than pivoting would leave them.
constexpr double CALM_PIVOT = 1.0 / 32, CALM_MULTIPLIER = 2;

} // namespace
