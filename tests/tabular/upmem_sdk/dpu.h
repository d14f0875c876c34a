#pragma once

// A stand-in for the part of the UPMEM SDK's host interface that Wireloom uses. The other headers
// here stand in for the DPU's.

#include <stddef.h>
#include <stdint.h>

typedef enum {
  DPU_OK,
  DPU_ERR_ALLOCATION,
  DPU_ERR_INVALID_DPU_SET,
  DPU_ERR_ELF_NO_SUCH_FILE,
  DPU_ERR_UNKNOWN_SYMBOL,
  DPU_ERR_INVALID_MRAM_ACCESS,
  DPU_ERR_INVALID_WRAM_ACCESS,
  DPU_ERR_TRANSFER_ALREADY_SET,
  DPU_ERR_DPU_FAULT,
} dpu_error_t;

typedef enum { DPU_XFER_TO_DPU, DPU_XFER_FROM_DPU } dpu_xfer_t;
typedef enum { DPU_XFER_DEFAULT } dpu_xfer_flags_t;
typedef enum { DPU_SYNCHRONOUS } dpu_launch_policy_t;

struct dpu_program_t;
struct dpu_set_t {
  uint32_t first;
  uint32_t count;
};

#define DPU_MRAM_HEAP_POINTER_NAME "__sys_used_mram_end"
#define DPU_FOREACH(set, dpu, i) \
  for ((i) = 0; (dpu).first = (set).first + (i), (dpu).count = 1, (i) < (set).count; ++(i))

const char* dpu_error_to_string(dpu_error_t status);
dpu_error_t dpu_alloc(uint32_t count, const char* profile, struct dpu_set_t* set);
dpu_error_t dpu_free(struct dpu_set_t set);
dpu_error_t dpu_load(struct dpu_set_t set, const char* path, struct dpu_program_t** program);
dpu_error_t dpu_prepare_xfer(struct dpu_set_t set, void* buffer);
dpu_error_t dpu_push_xfer(struct dpu_set_t set, dpu_xfer_t direction, const char* symbol,
                          uint32_t offset, size_t length, dpu_xfer_flags_t flags);
dpu_error_t dpu_broadcast_to(struct dpu_set_t set, const char* symbol, uint32_t offset,
                             const void* buffer, size_t length, dpu_xfer_flags_t flags);
dpu_error_t dpu_launch(struct dpu_set_t set, dpu_launch_policy_t policy);
