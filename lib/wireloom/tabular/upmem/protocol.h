#pragma once

// What the host and a DPU tell each other. This is C, since the DPU's compiler knows no C++.

#include <stdint.h>

// A build is for one of UPMEM's two models. It passes the tasklets and the stack to the DPU's
// compiler too.
enum {
#ifdef WIRELOOM_DPU_V1B
  kDpuMaxTasklets = 16,
  kDpuWramBytes = 62 * 1024,
#else
  kDpuMaxTasklets = 24,
  kDpuWramBytes = 64 * 1024,
#endif
  kDpuStackBytes = 512,
  kDpuMramBytes = 64 * 1024 * 1024,
  kDpuMaxDmaBytes = 2048,
  // WRAM for tables and row buffers: what the stacks and a kilobyte of other variables leave.
  kDpuArenaBytes = kDpuWramBytes - kDpuMaxTasklets * kDpuStackBytes - 1024,
  kDpuBlockRows = 32,
};

/// A Step, with offsets into the core's own table.
struct DpuRow {
  uint32_t pair;
  uint32_t next;
  uint32_t choices;
  int32_t reward;
};

/// A tasklet's core. It stays in MRAM, so that the generator carries on from round to round.
struct DpuCore {
  uint32_t rows;
  uint32_t random;
};

/// The same for all DPUs. MRAM starts with the shared table; the other offsets each lead to an
/// array with a slot for every tasklet.
struct DpuArguments {
  uint32_t tasklets;
  uint32_t episodes;
  uint32_t table_bytes;
  uint32_t chunk_bytes;
  uint32_t results_offset;
  uint32_t cores_offset;
  uint32_t chunks_offset;
  int32_t alpha;
  int32_t gamma;
  uint32_t alpha_limit;  ///< The largest factors whose products with those fit in 32 bits.
  uint32_t gamma_limit;
  uint32_t scale;
  uint32_t explore_up_to;
  uint8_t always_explores;
  uint8_t fixed_point;
  uint8_t sarsa;
  uint8_t random_rows;
};
