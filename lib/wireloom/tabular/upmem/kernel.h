#pragma once

// What one tasklet does in one launch, in C. program.c builds it for a DPU, and model.cpp runs it
// on the host. Each first defines `struct DpuPort` and these functions, of which the last five
// only keep the model's accounts:
//
//   dpu_read(port, mram_offset, wram, bytes)    dpu_write(port, wram, mram_offset, bytes)
//   dpu_count(port, instructions)               dpu_count_update(port)
//   dpu_count_multiply(port, a, b)              dpu_count_divide(port, dividend, divisor)
//   dpu_count_routine(port, instructions)       a call that stands in for missing hardware

#include "wireloom/tabular/upmem/protocol.h"

// Instructions of the library's routines, from the PrIM benchmarks' throughputs.
enum {
  kCostLongMultiply = 132,
  kCostLongDivide = 245,
  kCostFloatAdd = 66,
  kCostFloatSubtract = 71,
  kCostFloatMultiply = 178,
};

static inline float dpu_float(int32_t word) {
  float value;
  __builtin_memcpy(&value, &word, sizeof value);
  return value;
}

static inline int32_t dpu_word(float value) {
  int32_t word;
  __builtin_memcpy(&word, &value, sizeof word);
  return word;
}

static inline uint32_t dpu_draw(struct DpuPort* port, uint32_t* random) {
  dpu_count_multiply(port, 1664525U, *random);
  dpu_count(port, 1);
  return *random = 1664525U * *random + 1013904223U;
}

// (draw * count) >> 32. Two short products are much cheaper here than one long one.
static inline uint32_t dpu_pick(struct DpuPort* port, uint32_t draw, uint32_t count) {
  if (count > 0xFFFFU) {
    dpu_count_routine(port, kCostLongMultiply);
    return (uint32_t)((uint64_t)draw * count >> 32U);
  }
  dpu_count_multiply(port, draw >> 16U, count);
  dpu_count_multiply(port, draw & 0xFFFFU, count);
  dpu_count(port, 6);
  return ((draw >> 16U) * count + ((draw & 0xFFFFU) * count >> 16U)) >> 16U;
}

// rate * x / scale, truncated toward zero.
static inline int32_t dpu_times(struct DpuPort* port, uint32_t rate, uint32_t limit, uint32_t scale,
                                int32_t x) {
  const uint32_t size = (uint32_t)(x < 0 ? -x : x);
  uint32_t result;
  dpu_count(port, x < 0 ? 5 : 3);
  if (size <= limit) {
    dpu_count_multiply(port, rate, size);
    dpu_count_divide(port, rate * size, scale);
    result = rate * size / scale;
  } else {
    dpu_count_routine(port, kCostLongMultiply);
    dpu_count_routine(port, kCostLongDivide);
    result = (uint32_t)((uint64_t)rate * size / scale);
  }
  return x < 0 ? -(int32_t)result : (int32_t)result;
}

// Floats order as their bits do once the negative ones are turned round, which spares a routine.
static inline int32_t dpu_float_order(int32_t word) { return word < 0 ? word ^ INT32_MAX : word; }

static inline int32_t dpu_best(struct DpuPort* port, const struct DpuArguments* arguments,
                               const int32_t* row, uint32_t choices) {
  int32_t best = row[0];
  if (arguments->fixed_point) {
    dpu_count(port, 3 * choices);
    for (uint32_t i = 1; i < choices; ++i) best = row[i] > best ? row[i] : best;
    return best;
  }
  dpu_count(port, 5 * choices + 2);
  best = dpu_float_order(best);
  for (uint32_t i = 1; i < choices; ++i) {
    const int32_t other = dpu_float_order(row[i]);
    best = other > best ? other : best;
  }
  return dpu_float_order(best);
}

static inline void dpu_update(struct DpuPort* port, const struct DpuArguments* arguments,
                              struct DpuRow row, int32_t* table, uint32_t* random) {
  dpu_count_update(port);
  dpu_count(port, 14);  // The loop 3, the row 4, two addresses, three tests, a load and a store.
  if (arguments->sarsa) {
    const uint32_t chance = dpu_draw(port, random);
    const uint32_t choice = dpu_draw(port, random);
    dpu_count(port, 2);
    if ((chance < arguments->explore_up_to || arguments->always_explores) && row.choices > 0) {
      row.next += dpu_pick(port, choice, row.choices);
      row.choices = 1;
    }
  }
  const int32_t next =
      row.choices > 0 ? dpu_best(port, arguments, table + row.next, row.choices) : 0;
  const int32_t q = table[row.pair];
  if (arguments->fixed_point) {
    const int32_t target = row.reward + dpu_times(port, (uint32_t)arguments->gamma,
                                                  arguments->gamma_limit, arguments->scale, next);
    table[row.pair] = q + dpu_times(port, (uint32_t)arguments->alpha, arguments->alpha_limit,
                                    arguments->scale, target - q);
    dpu_count(port, 3);
    return;
  }
  const float discounted = dpu_float(arguments->gamma) * dpu_float(next);
  const float error = dpu_float(row.reward) + discounted - dpu_float(q);
  const float step = dpu_float(arguments->alpha) * error;
  table[row.pair] = dpu_word(dpu_float(q) + step);
  dpu_count_routine(port, kCostFloatMultiply);
  dpu_count_routine(port, kCostFloatAdd);
  dpu_count_routine(port, kCostFloatSubtract);
  dpu_count_routine(port, kCostFloatMultiply);
  dpu_count_routine(port, kCostFloatAdd);
}

static inline uint32_t dpu_least(uint32_t a, uint32_t b) { return a < b ? a : b; }

/// `arena` is the DPU's kDpuArenaBytes of WRAM.
static inline void dpu_run_tasklet(struct DpuPort* port, const struct DpuArguments* arguments,
                                   uint32_t tasklet, void* arena) {
  if (tasklet >= arguments->tasklets) return;
  const uint32_t row_bytes = sizeof(struct DpuRow);
  const uint32_t table_bytes = arguments->table_bytes;
  char* const own = (char*)arena + tasklet * (table_bytes + kDpuBlockRows * row_bytes);
  struct DpuRow* const rows = (struct DpuRow*)(own + table_bytes);
  const uint32_t core_offset = arguments->cores_offset + tasklet * sizeof(struct DpuCore);
  const uint32_t chunk_offset = arguments->chunks_offset + tasklet * arguments->chunk_bytes;

  struct DpuCore core;
  dpu_read(port, core_offset, rows, sizeof core);
  __builtin_memcpy(&core, rows, sizeof core);
  if (core.rows == 0) return;
  for (uint32_t at = 0; at < table_bytes; at += kDpuMaxDmaBytes) {
    dpu_read(port, at, own + at, dpu_least(table_bytes - at, kDpuMaxDmaBytes));
  }

  const uint32_t block = arguments->random_rows ? 1 : kDpuBlockRows;
  for (uint32_t episode = 0; episode < arguments->episodes; ++episode) {
    for (uint32_t done = 0; done < core.rows; done += block) {
      const uint32_t count = dpu_least(core.rows - done, block);
      const uint32_t first =
          arguments->random_rows ? dpu_pick(port, dpu_draw(port, &core.random), core.rows) : done;
      dpu_read(port, chunk_offset + first * row_bytes, rows, count * row_bytes);
      for (uint32_t i = 0; i < count; ++i) {
        dpu_update(port, arguments, rows[i], (int32_t*)own, &core.random);
      }
    }
  }

  for (uint32_t at = 0; at < table_bytes; at += kDpuMaxDmaBytes) {
    dpu_write(port, own + at, arguments->results_offset + tasklet * table_bytes + at,
              dpu_least(table_bytes - at, kDpuMaxDmaBytes));
  }
  __builtin_memcpy(rows, &core, sizeof core);
  dpu_write(port, rows, core_offset, sizeof core);
}
