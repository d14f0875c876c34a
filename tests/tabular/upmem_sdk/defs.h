#pragma once

unsigned me(void);
