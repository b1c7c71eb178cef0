#include "io/reader.h"
#include "support/unit.h"

/* Two members that hold "a,1\n" each. The first has an extra field, as bgzip's do, a name and a
 * comment. */
static const char MEMBERS[] = "\x1f\x8b\x08\x1c\0\0\0\0\0\3\6\0BC\2\0\x1b\0t.csv\0note\0"
                              "\x4b\xd4\x31\xe4\x02\0\x52\x1e\x01\xb5\4\0\0\0"
                              "\x1f\x8b\x08\0\0\0\0\0\0\3"
                              "\x4b\xd4\x31\xe4\x02\0\x52\x1e\x01\xb5\4\0\0\0";
enum { ALL_BYTES = sizeof MEMBERS - 1, FIRST_BYTES = ALL_BYTES - 24 };

typedef struct Drip {
    Reader reader;
    Text left;
    size_t step;
} Drip;

static Status drip(Reader *reader, char *into, size_t size, size_t *got, Error *err) {
    (void)err;
    Drip *const self = (Drip *)reader;
    *got = min_u64(min_u64(size, self->step), self->left.size);
    memcpy(into, self->left.data, *got);
    self->left = (Text){self->left.data + *got, self->left.size - *got};
    return OK;
}

static bool inflates_to(size_t size, size_t step, const char *wanted) {
    Error err;
    Drip source = {{.read = drip}, {MEMBERS, size}, step};
    Reader *gzip = NULL;
    Status status = gzip_reader_open(&source.reader, "t.gz", &gzip, &err);
    char text[64] = "";
    for (size_t done = 0, got = 1; status == OK && got; done += got) {
        status = gzip->read(gzip, text + done, sizeof text - 1 - done, &got, &err);
    }
    if (gzip) {
        gzip->close(gzip);
    }
    return wanted ? status == OK && strcmp(text, wanted) == 0 : status == MPIMR_ERROR_DATA;
}

static void bytes_may_come_in_any_pieces(void) {
    for (size_t step = 1; step <= ALL_BYTES; step++) {
        CU_ASSERT(inflates_to(ALL_BYTES, step, "a,1\na,1\n"));
    }
}

static void a_cut_within_a_member_is_an_error(void) {
    for (size_t size = 1; size < ALL_BYTES; size++) {
        CU_ASSERT(inflates_to(size, ALL_BYTES, size == FIRST_BYTES ? "a,1\n" : NULL));
    }
}

UNIT_MAIN(TEST(bytes_may_come_in_any_pieces), TEST(a_cut_within_a_member_is_an_error))
