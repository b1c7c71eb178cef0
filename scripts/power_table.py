#!/usr/bin/env python3
"""Prints src/base/power_table.c."""

from fractions import Fraction

FIRST, LAST = -342, 324


def entry(power: int) -> str:
    """The leading 128 bits of 10^power, rounded down, as a C initialiser."""
    value = Fraction(10) ** power
    scaled = value.numerator * 2**2000 // value.denominator
    high, low = divmod(scaled >> (scaled.bit_length() - 128), 2**64)
    return f"{{0x{high:016x}, 0x{low:016x}}},"


def main() -> None:
    entries = [entry(power) for power in range(FIRST, LAST + 1)]
    print("/* Written by scripts/power_table.py. */")
    print('#include "base/power_table.h"\n')
    print("const Power POWER_TABLE[LAST_POWER - FIRST_POWER + 1] = {")
    for at in range(0, len(entries), 2):
        print("    " + " ".join(entries[at : at + 2]))
    print("};")


if __name__ == "__main__":
    main()
