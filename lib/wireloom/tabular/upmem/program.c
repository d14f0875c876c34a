// The DPU program. Every tasklet runs main() at each launch; they share nothing that they write.

#include <attributes.h>
#include <defs.h>
#include <mram.h>
#include <perfcounter.h>
#include <stdbool.h>
#include <stddef.h>

struct DpuPort;

#define DPU_HEAP(offset) ((__mram_ptr char*)DPU_MRAM_HEAP_POINTER + (offset))
#define dpu_read(port, offset, wram, bytes) mram_read(DPU_HEAP(offset), wram, bytes)
#define dpu_write(port, wram, offset, bytes) mram_write(wram, DPU_HEAP(offset), bytes)
#define dpu_count(port, instructions) (void)(port)
#define dpu_count_update(port) (void)(port)
#define dpu_count_multiply(port, a, b) (void)(port)
#define dpu_count_divide(port, dividend, divisor) (void)(port)
#define dpu_count_routine(port, instructions) (void)(port)

#include "wireloom/tabular/upmem/kernel.h"

_Static_assert(NR_TASKLETS == kDpuMaxTasklets, "the host counts on all tasklets");
_Static_assert(STACK_SIZE_DEFAULT == kDpuStackBytes, "the arena takes what the stacks leave");

__host struct DpuArguments wireloom_arguments;
__host uint64_t wireloom_cycles[NR_TASKLETS];
__host __dma_aligned uint32_t wireloom_arena[kDpuArenaBytes / 4];

int main(void) {
  perfcounter_config(COUNT_CYCLES, false);
  const perfcounter_t start = perfcounter_get();
  dpu_run_tasklet(NULL, &wireloom_arguments, me(), wireloom_arena);
  wireloom_cycles[me()] = perfcounter_get() - start;
  return 0;
}
