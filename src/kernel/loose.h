/* Numbers that may lie at any address, in memory of any type. */
#pragma once

#include <stdint.h>

#define LOOSE(type, name) typedef type name __attribute__((aligned(1), may_alias))

LOOSE(int8_t, I8);
LOOSE(int16_t, I16);
LOOSE(int32_t, I32);
LOOSE(int64_t, I64);
LOOSE(uint8_t, U8);
LOOSE(uint16_t, U16);
LOOSE(uint32_t, U32);
LOOSE(uint64_t, U64);
LOOSE(float, F32);
LOOSE(double, F64);
