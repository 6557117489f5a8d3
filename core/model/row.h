/* Everything known of one index at one moment. A row owns nothing: its snapshot or lookup does. */
#ifndef FLINTOP_MODEL_ROW_H
#define FLINTOP_MODEL_ROW_H

#include "core/base/clock.h"
#include "core/model/definition.h"
#include "core/model/entry.h"
#include "core/model/job_report.h"

/* Clocks that differ by more than this are worth telling the operator about. */
#define NOTABLE_SKEW_MS (30 * SECOND_MS)

/* Absent means proved absent. */
enum presence {
    PRESENCE_UNKNOWN,
    PRESENCE_ABSENT,
    PRESENCE_PRESENT,
};

enum health {
    HEALTH_UNKNOWN,
    HEALTH_GREEN,
    HEALTH_YELLOW,
    HEALTH_RED,
};

enum block {
    BLOCK_WRITE = 1,     /* index.blocks.write: FORBIDDEN/8 */
    BLOCK_READ_ONLY = 2, /* index.blocks.read_only: FORBIDDEN/5 */
    BLOCK_DISK_FULL = 4, /* index.blocks.read_only_allow_delete: FORBIDDEN/12, TOO_MANY_REQUESTS/12 */
};

#define UUID_SIZE 32

struct data_index {
    enum presence presence;
    char uuid[UUID_SIZE];
    bool closed;
    unsigned blocks; /* of enum block */
    enum health health;
    int shards;
    int64_t created_ms;
    int64_t docs, bytes; /* -1 when not known */
};

struct schedule {
    enum presence presence;
    bool enabled;
    int64_t enabled_ms, interval_ms;
};

/* Known only for a job of this installation, from its lock. */
enum liveness {
    LIVENESS_UNKNOWN,
    LIVENESS_ALIVE,
    LIVENESS_DEAD,
};

struct freshness;

struct index_row {
    const char *name;       /* of the data index */
    const char *datasource; /* from the state log that has its entry, else from its definition; or NULL */
    const char *unreadable; /* why something is PRESENCE_UNKNOWN */

    enum presence entry_presence;
    struct entry *entry;  /* NULL unless present */
    unsigned log_blocks;  /* of enum block, on its state log */
    bool source_disabled; /* the SQL plugin manages it, and has its data source as DISABLED */
    struct data_index data;
    struct definition *definition; /* NULL without a data index, or if that has no _meta */
    struct schedule schedule;
    enum liveness liveness;
    struct entry *rebuild;       /* the record of one that is not finished, or NULL */
    struct job_reports *jobs;    /* of a job on Spark; NULL unless its manager was asked */
    struct freshness *freshness; /* NULL until it is measured; see freshness.h */
    int64_t lag_limit_ms;        /* from [freshness]; 0 for none */

    /* By this machine's clock; 0 when nobody was watching. */
    int64_t seen_changing_ms; /* when lastUpdateTime was last seen to move */
    int64_t seen_still_ms;    /* since when the entry has been seen with this _seq_no */
    bool confirmed_still;     /* read again after watch.confirm_after, with the same _seq_no */
    int64_t clock_offset_ms;  /* the cluster's clock less this machine's; 0 when not known */
};

/* False when both entry and data index are proved absent, and no rebuild is under way. */
bool row_exists(const struct index_row *row);
/* MODE_UNKNOWN without a definition. */
enum mode row_mode(const struct index_row *row);
/* This machine's time as the cluster's clock has it. Claims and acks end by that clock. */
int64_t row_cluster_ms(const struct index_row *row, int64_t now_ms);
/* 0 unless its entry is claimed. */
int64_t row_claim_left_ms(const struct index_row *row, int64_t now_ms);
/* Whether lastUpdateTime is in the future by both clocks, so that it tells nothing of the entry's age. */
bool row_is_ahead_of_clocks(const struct index_row *row, int64_t now_ms);
/* How long ago a time from the cluster's documents was, allowing for clocks that disagree. Never negative. */
int64_t row_age_ms(const struct index_row *row, int64_t at_ms, int64_t now_ms);
/* Since lastUpdateTime moved: as it was seen to, or else by what it says. The row must have an entry. */
int64_t row_silence_ms(const struct index_row *row, int64_t now_ms);
/* Whether the entry's job, while it runs, writes a heartbeat. */
bool row_job_beats(const struct index_row *row);
/* The time between two of them. */
int64_t row_beat_ms(const struct index_row *row);
/* What the manager says of the entry's job, and of a launch that has not taken the entry over; or NULL. */
const struct job_report *row_job_report(const struct index_row *row);
const struct job_report *row_launch_report(const struct index_row *row);
/* Whether the manager says that the job has ended, and no later write shows that another is at work. */
bool row_job_has_ended(const struct index_row *row);
/* What stops writes to its data index, as a phrase such as "closed"; or NULL. */
const char *row_block_text(const struct index_row *row);
/* "index.blocks.write" */
const char *block_setting(enum block block);
/* NULL for HEALTH_UNKNOWN. */
const char *health_name(enum health health);
enum health health_parse(const char *text);

#endif
