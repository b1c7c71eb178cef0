/* A table whose layout and blocks of text come from another rank; see text_table.h. */
#pragma once

#include "input/text/layout.h"

void fed_table_pack(const Layout *layout, Buffer *out);
