/* How far an index is behind its table, and on what evidence. core/freshness does the measuring. */
#ifndef FLINTOP_MODEL_FRESHNESS_H
#define FLINTOP_MODEL_FRESHNESS_H

#include "core/model/row.h"

enum batch_status {
    BATCH_UNKNOWN,
    BATCH_NO_CHECKPOINT, /* no job has used the location */
    BATCH_COMMITTED,
    BATCH_UNFINISHED, /* it is under way, or has failed; the next job writes it again */
};

/* The newest batch in a checkpoint of Spark's. */
struct last_batch {
    enum batch_status status;
    int64_t number;       /* -1 if there has been none */
    int64_t files;        /* these two are of an unfinished one */
    char first_file[256]; /* cut short if need be */
};

/* Files that no committed batch has taken. */
struct pending_files {
    int64_t count;           /* -1 when not known */
    int64_t oldest_ms;       /* since when one has waited */
    int64_t too_old;         /* not in `count`: Spark will never take them, for its maxFileAge */
    char *folder;            /* the table's; or NULL */
    const char *folder_from; /* how that was found, as a phrase */
    char *unknown;           /* why `count` is not known */
};

/* One measurement. Immutable once it is shared, by reference. */
struct freshness {
    int64_t measured_ms;
    struct pending_files pending;
    struct last_batch batch;
    int64_t newest_row_ms; /* 0 when not known */
    char *newest_row_unknown;

    _Atomic int references;
};

/* With nothing known. */
struct freshness *freshness_new(int64_t now_ms);
/* Both accept NULL. */
struct freshness *freshness_ref(struct freshness *freshness);
void freshness_unref(struct freshness *freshness);

/* The column that dates an index's rows. `name` is lent, and NULL if there is none. */
struct time_column {
    const char *name;
    bool is_bound; /* the upper MIN_MAX bound of a skipping index */
    bool is_date;  /* it has no time of day */
};

struct time_column definition_time_column(const struct definition *definition);
/* Its field in the data index. The caller frees it. */
char *time_column_field(struct time_column column);

/* Best first. */
enum lag_evidence {
    LAG_UNKNOWN,
    LAG_PENDING_FILES,
    LAG_NEWEST_ROW,
    LAG_LAST_REFRESH,
};

struct lag {
    enum lag_evidence evidence;
    int64_t ms; /* -1 when not known */
};

/* What was measured is given as it was then: files that waited a minute ago may have been taken since. */
struct lag row_lag(const struct index_row *row, int64_t now_ms);
/* -1 when not known. */
int64_t row_pending_files(const struct index_row *row);
int64_t row_newest_row_ms(const struct index_row *row);
/* Whether it has a definition and a data index, and is not dropped. */
bool row_has_freshness(const struct index_row *row);
/* Whether its checkpoint, if it can be read, says what the index holds. */
bool row_follows_checkpoint(const struct index_row *row);
/* It has a limit, and may yet turn out to be behind: the first measurement has not come. */
bool row_awaits_measurement(const struct index_row *row);
/* "pending_files", "newest_row", "last_refresh"; NULL for LAG_UNKNOWN. */
const char *lag_evidence_name(enum lag_evidence evidence);
/* The evidence as a clause, such as "3 files are pending, the oldest for 2h10m". The caller frees it. */
char *row_explain_lag(const struct index_row *row, int64_t now_ms);
/* "batch 7, of 3 files (first s3://logs/a.json)". The caller frees it. */
char *last_batch_text(const struct last_batch *batch);

#endif
