/* One entry of a log, with what has been learnt about it over time. */
#ifndef FLINTOP_POLL_SLOT_H
#define FLINTOP_POLL_SLOT_H

#include "core/base/clock.h"
#include "core/poll/snapshot.h"

/* A write becomes searchable within this. */
#define SEARCH_LAG_MS SECOND_MS

/* What asking for its data index by exact name has shown, since the entry was read. */
enum proof {
    PROOF_NONE,
    PROOF_ABSENT,
    PROOF_EXISTS, /* though no listing shows it */
    PROOF_REFUSED,
};

struct slot {
    struct entry *entry;
    const struct cause *cause; /* of its error, once that was needed */
    unsigned pass;             /* the ledger's pass that last read it */
    bool unlisted;             /* it lacks the `type` that searches ask for, and was found by its id */
    bool old_id;               /* its id was made from a name that was not sanitised */
    bool nameless;             /* its id names no Flint index */

    enum proof proof;
    enum condition confirmed; /* the condition in which it was read in real time, or CONDITION_COUNT */
    int64_t lapsed_ack_ms;    /* the end of an ack whose condition was seen to pass */

    /* What it was when it was last observed. */
    int64_t seen_seq_no, seen_update_ms, seen_job_start_ms;
    enum state seen_state;
    int64_t changing_ms, still_ms; /* as in struct index_row */
    uint16_t beats;                /* a bit for each expected beat, the newest lowest */
    uint8_t beat_count;

    char *name; /* of its data index; follows `id` in memory */
    char id[];
};

/* Takes over the reference. */
struct slot *slot_new(struct entry *entry);
void slot_free(struct slot *slot);
/* Takes over the reference. True if more than a heartbeat changed, so that its index may have changed too. */
bool slot_replace(struct slot *slot, struct entry *entry);

/* Times the entry by what is seen of it, between the previous poll (0: none) and now. */
void slot_observe(struct slot *slot, const struct index_row *row, int64_t poll_ms, int64_t previous_ms,
                  int64_t now_ms);
void slot_draw_beats(int8_t beats[TREND_LENGTH], const struct slot *slot, const struct index_row *row,
                     int64_t poll_ms, int64_t now_ms);

#endif
