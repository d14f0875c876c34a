#pragma once

// The section is the WRAM of the DPU whose turn it is.
#define __host __attribute__((section("dpu_wram")))
#define __dma_aligned __attribute__((aligned(8)))
#define __mram_ptr
