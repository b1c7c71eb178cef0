#include "base/type.h"

const char *type_name(Type type) {
    static const char *const NAMES[] = {
        [TYPE_TEXT] = "text",       [TYPE_DATE] = "date",      [TYPE_BOOL] = "bool",
        [TYPE_NUMBER] = "number",   [TYPE_INT8] = "int8",      [TYPE_INT16] = "int16",
        [TYPE_INT32] = "int32",     [TYPE_INT64] = "int64",    [TYPE_UINT8] = "uint8",
        [TYPE_UINT16] = "uint16",   [TYPE_UINT32] = "uint32",  [TYPE_UINT64] = "uint64",
        [TYPE_FLOAT32] = "float32", [TYPE_FLOAT64] = "float64"};
    return NAMES[type];
}
