// Tile shapes and thresholds of the front kernels, chosen on an H100.
#pragma once
#include "factor/kernels.h"
#include "tile.cuh"

namespace {

// A warpgroup's tile where there is one. The host knows only the plain tile: it launches either
// under this name, and with that one's shared memory.
template <class Plain>
struct fastest : std::conditional_t<IS_SINGLE && !IS_COMPLEX && HAS_WARPGROUP_MMA,
                                    warpgroup_shape<Plain>, Plain> {};

// Panel tiles are square, so that a row of tiles waits for one counter. Several must be resident to
// hide each other's assembly and waiting. Complex sums take twice the registers.
using inverse_tile = tile_shape<BLOCK, BLOCK, 32, 32, 3, IS_COMPLEX ? 2 : 3>;
using panel_tile = fastest<inverse_tile>;

// A panel tile multiplies by this many rows of the inverted block at a time, to save shared memory.
constexpr int INVERSE_SLAB = IS_COMPLEX ? 16 : 32;

// A diagonal tile is assembled before so many last block columns, which it must wait for anyway.
constexpr int LATE_COLUMNS = 2;

// Contributions of small fronts are bound by latency, so they get the most resident blocks.
using narrow_tile = tile_shape<BLOCK, BLOCK, 32, 32, 2, IS_COMPLEX ? 2 : 4>;

// Warps of 64 x 32 keep shared memory off the critical path; two blocks hide each other's assembly.
// Single sums take half the registers, so the tile is twice as wide.
using wide_tile = fastest<tile_shape<WIDE_BLOCK, BLOCK << IS_SINGLE, 64, 32 << IS_SINGLE, 3, 2>>;

// A block draws several narrow tiles at once, as long as it still draws often enough to end with
// the others.
constexpr unsigned LONGEST_RUN = 8, RUNS_PER_BLOCK = 8;

// Rows of contribution tiles that advance together, so that their operands stay in the L2 cache.
constexpr int TILE_BAND = 16;

// Children whose maps are looked up together, to overlap the latencies.
constexpr int CHILD_BATCH = 8;

// Global loads that a thread has in flight while it assembles.
constexpr int LOADS_IN_FLIGHT = IS_COMPLEX ? 8 : 16, SLOT_LOADS = 6;

// A block keeps its pivots in order if none is small beside the equilibrated entries, and if its
// multipliers are no larger than pivoting would leave them.
constexpr double CALM_PIVOT = 1.0 / 32, CALM_MULTIPLIER = 2;

} // namespace
