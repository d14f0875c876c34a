#pragma once

// Addresses in MRAM are only numbers.
#define DPU_MRAM_HEAP_POINTER ((void*)8)

void mram_read(const void* from, void* to, unsigned bytes);
void mram_write(const void* from, void* to, unsigned bytes);
