/* The first two bytes pick a layout and the rest is text. Every kernel must find the rows that the
 * exact rules give. */
#include "fuzz/styles.h"
#include "input/text/scan_check.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size >= 2) {
        const Layout layout = layout_of(data[0] | (uint32_t)data[1] << 8);
        require(scanner_agrees(&layout, (Text){(const char *)data + 2, size - 2}));
    }
    return 0;
}
