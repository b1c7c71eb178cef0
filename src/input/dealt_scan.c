#include "input/dealt_scan.h"

#include "base/clock.h"
#include "comm/comm.h"
#include "comm/deal.h"
#include "input/text/text_table.h"

#include <inttypes.h>

enum {
    LARGEST_DEAL = 2 << 20, /* rank 0 keeps a larger block for itself */
    BEFORE_BLOCK = 8,
    /* With more ranks than this, rank 0 working on a block would starve the rest. */
    MOST_RANKS_TO_HELP = 4,
    BLOCKS_PER_REPORT = 1024
};

bool dealt_scan_suits(const Inputs *inputs, const Consumer *consumer) {
    return consumer->takes_any_blocks && inputs->runtime->ranks > 1 && inputs->listing.count == 1 &&
           inputs->schema.is_stream && !inputs->is_scanned;
}

static void report_progress(const Cursor *cursor, const char *phase, double started) {
    const Runtime *const runtime = cursor->inputs->runtime;
    if (runtime->on_progress) {
        const mpimr_progress progress = {phase, "B", cursor->table->extent.done,
                                         cursor->inputs->total, clock_seconds() - started};
        runtime->on_progress(&progress, runtime->progress_context);
    }
}

static Status deal_blocks(const Consumer *consumer, Cursor *cursor, Dealer *dealer, Error *err) {
    const bool waits = dealer->runtime->ranks > MOST_RANKS_TO_HELP;
    const double started = clock_seconds();
    for (uint64_t blocks = 1; !dealer->has_failure; blocks++) {
        TRY(cursor_next(cursor, err));
        if (!cursor->block.rows) {
            break;
        }
        const TextBlock block = text_table_block(cursor->table);
        const uint64_t head[DEAL_HEAD_WORDS] = {cursor->row, block.lines_before};
        /* Whether a row is broken can turn on what follows the block. */
        const bool stays = cursor->block.broken_count || block.bytes.size > LARGEST_DEAL;
        if (stays || !deal_give(dealer, waits, head, block.bytes)) {
            TRY(consumer->consume(consumer->context, cursor, &(bool){false}, err));
        }
        if (blocks % BLOCKS_PER_REPORT == 0) {
            report_progress(cursor, consumer->phase, started);
        }
    }
    return OK;
}

static Status take_blocks(const Consumer *consumer, Cursor *cursor, char *room, Error *err) {
    char *const bytes = room + BEFORE_BLOCK;
    memset(room, '\n', BEFORE_BLOCK);
    uint64_t head[DEAL_HEAD_WORDS];
    for (size_t size; (size = deal_take(cursor->inputs->runtime, head, bytes, LARGEST_DEAL));) {
        memset(bytes + size, 0, READ_PAD);
        Table *const table = cursor->table;
        text_table_feed(table, (TextBlock){{bytes, size}, head[1]});
        for (cursor->row = head[0];; cursor->row += cursor->block.rows) {
            cursor->part_row = cursor->row;
            TRY(table->functions->next(table, &(Cutoff){0}, &cursor->block, err));
            if (!cursor->block.rows) {
                break;
            }
            TRY(consumer->consume(consumer->context, cursor, &(bool){false}, err));
        }
    }
    return OK;
}

static Status prepare(const Consumer *consumer, Cursor *cursor, Buffer *room, Error *err) {
    Inputs *const inputs = cursor->inputs;
    Runtime *const runtime = inputs->runtime;
    const InputFile *const file = inputs_file(inputs, 0);
    inputs->parts[0] = (Part){.piece.end = file->size};
    inputs->part_count = 1;
    if (runtime->rank == 0) {
        text_table_pack_layout(inputs->held[0], room);
    }
    TRY(comm_broadcast(runtime, consumer->start(consumer->context, cursor, err), room, err));
    if (runtime->rank) {
        TRY(text_table_open_fed(runtime, file, &inputs->schema, buffer_text(room), &inputs->held[0],
                                err));
        TRY(cursor_enter_part(cursor, err));
    }
    return buffer_room(room, BEFORE_BLOCK + LARGEST_DEAL) ? OK : fail_memory(err);
}

/* Every block before the one that failed has been dealt, so the earliest failure is the first. */
static Status agree_on_earliest(const Cursor *cursor, Status status, Error *err) {
    Runtime *const runtime = cursor->inputs->runtime;
    uint64_t earliest = status == OK ? UINT64_MAX : cursor->row;
    comm_combine(runtime, COMBINE_MIN, &earliest, 1);
    status = earliest == cursor->row ? status : OK;
    if (cursor->has_fault) {
        error_prefix(status, err, "%s:%" PRIu64, cursor_file(cursor)->path, cursor->fault_line);
    }
    return comm_agree(runtime, status, err);
}

Status dealt_scan(Inputs *inputs, const Consumer *consumer, uint64_t *rows, Error *err) {
    Runtime *const runtime = inputs->runtime;
    Cursor cursor = {.inputs = inputs, .is_dealt = true};
    Buffer room = {0};
    Status status = comm_agree(runtime, prepare(consumer, &cursor, &room, err), err);
    if (status == OK && runtime->rank == 0) {
        Dealer dealer = {.runtime = runtime, .copy = room.data};
        status = deal_blocks(consumer, &cursor, &dealer, err);
        deal_end(&dealer);
    } else if (status == OK) {
        status = take_blocks(consumer, &cursor, room.data + room.size, err);
        if (status != OK) {
            deal_fail(runtime);
        }
    }
    status = agree_on_earliest(&cursor, status, err);
    *rows = runtime->rank ? 0 : cursor.row;
    cursor_close(&cursor);
    buffer_free(&room);
    return status;
}
