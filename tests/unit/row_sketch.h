/* Rows for tests of what flintop concludes and says about them. The sandbox owns every result. */
#ifndef TESTS_UNIT_ROW_SKETCH_H
#define TESTS_UNIT_ROW_SKETCH_H

#include "core/base/clock.h"
#include "core/poll/snapshot.h"
#include "tests/support/support.h"

#define NOW INT64_C(1700000000000)
#define REFUSED_ROWS "\"error\":\"blocked by: [FORBIDDEN/8/index write (api)]\""

enum shape {
    WHOLE,
    NO_DATA,
    NO_META,
    BAD_META,
    DATA_UNREADABLE,
    LOG_UNREADABLE,
};

/* A row in few words. `state` NULL: it has no entry. */
struct sketch {
    const char *state;
    enum mode mode;
    int64_t age_ms;
    const char *fields;
    enum shape shape;
    struct index_row row; /* what goes in as it is */
};

#define SKETCH(...) (&(struct sketch){.state = __VA_ARGS__})

extern const struct limits limits;

struct index_row draw(struct sandbox *box, const struct sketch *sketch);
/* With its verdict at NOW. */
struct snapshot_row judged(struct sandbox *box, const struct sketch *sketch);
/* Its report, as lines of "SECTION/LABEL: TEXT". */
const char *reported(struct sandbox *box, const struct sketch *sketch);

#endif
