#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef uint64_t perfcounter_t;
typedef enum { COUNT_CYCLES } perfcounter_config_t;

perfcounter_t perfcounter_config(perfcounter_config_t config, bool reset);
perfcounter_t perfcounter_get(void);
