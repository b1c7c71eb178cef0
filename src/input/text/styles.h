/* From what a sample's cells look like to each column's type, style and refusals. */
#pragma once

#include "input/text/layout.h"
#include "input/text/profile.h"

/* Completes the columns of a schema that has only names. `decimal` receives the mark that holds for
 * the file, or 0 if nothing settles it; on the way in it is the first file's. */
Status styles_settle(const LayoutRequest *request, char separator, const Profile *profiles,
                     Arena *arena, Schema *schema, char *decimal, Error *err);
