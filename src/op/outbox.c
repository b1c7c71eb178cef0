#include "op/outbox.h"

Status outbox_flush(Outbox *outbox, Error *err) {
    TRY(buffer_check(&outbox->bytes, err));
    const char *at = outbox->bytes.data;
    for (Record *record = outbox->records; record < outbox->records + outbox->count; record++) {
        record->key.data = at;
        record->value.data = at + record->key.size;
        at = record->value.data + record->value.size;
    }
    const uint32_t count = outbox->count;
    outbox->count = 0;
    outbox->bytes.size = 0;
    return sorter_add(outbox->sorter, outbox->records, count, err);
}
