/* One entry of a state log, with what has been learnt about it over time. */
#ifndef FLINTOP_POLL_CACHED_ENTRY_H
#define FLINTOP_POLL_CACHED_ENTRY_H

#include "core/poll/snapshot.h"

/* A write becomes searchable within this. */
#define SEARCH_LAG_MS SECOND_MS

/* What the cluster has said of an entry's data index that the listing lacks, since the entry was read. */
enum proof {
    PROOF_NONE,
    PROOF_ABSENT,
    PROOF_EXISTS,
    PROOF_REFUSED,
};

struct cached_entry {
    struct entry *entry;
    const struct cause *cause; /* of its error, once that was needed */
    unsigned pass;             /* the log cache's pass that last read it */
    bool unsearchable;         /* it lacks the `type` that searches ask for, and was found by its id */
    bool old_id;               /* its id was made from a name that was not sanitised */
    bool nameless;             /* its id names no Flint index */

    enum proof proof;
    enum condition confirmed; /* the condition in which it was read in real time, or CONDITION_COUNT */
    int64_t expired_ack_ms;   /* the end time of an ack whose condition was seen to pass */

    /* What it was when it was last observed. */
    int64_t seen_seq_no, seen_update_ms, seen_job_start_ms;
    enum state seen_state;
    int64_t changing_ms, still_ms; /* as in struct index_row */
    uint16_t beats;                /* a bit for each expected heartbeat, the newest lowest */
    uint8_t beat_count;

    char *name; /* of its data index; follows `id` in memory */
    char id[];
};

/* Takes over the reference. */
struct cached_entry *cached_entry_new(struct entry *entry);
void cached_entry_free(struct cached_entry *cached);
/* Takes over the reference. True if more than a heartbeat changed, so that its index may have changed too. */
bool cached_entry_replace(struct cached_entry *cached, struct entry *entry);

/* Times the entry by how it changed between the previous poll (0 if there was none) and now. */
void cached_entry_observe(struct cached_entry *cached, const struct index_row *row, int64_t poll_ms,
                          int64_t previous_ms, int64_t now_ms);
void cached_entry_beats(int8_t beats[TREND_LENGTH], const struct cached_entry *cached,
                        const struct index_row *row, int64_t poll_ms, int64_t now_ms);

#endif
