/* What people are told when a problem begins or ends. */
#ifndef FLINTOP_SUPERVISE_NOTICE_H
#define FLINTOP_SUPERVISE_NOTICE_H

#include "core/base/struct_json.h"
#include "core/poll/snapshot.h"

#define NOTICE_NAMES 20

enum problem_kind {
    PROBLEM_INDEX,
    PROBLEM_NO_GROWTH,
    PROBLEM_ATTEMPTS_USED,
    /* The rest are about no one index. */
    PROBLEM_POLICY_HALTED,
    PROBLEM_LOG_BLOCKED,
    PROBLEM_PARTLY_UNREADABLE,
    PROBLEM_UNREADABLE,
    PROBLEM_NO_HISTORY,
    PROBLEM_TEST,
};

enum problem_standing {
    PROBLEM_ACTIVE,
    PROBLEM_UNDECIDED, /* it begins no incident, and ends none */
    PROBLEM_ACKED,
};

/* One thing that is wrong now. It lends everything. */
struct problem {
    uint64_t key;
    enum problem_kind kind;
    enum problem_standing standing;
    enum severity severity;
    int64_t since_ms;
    const struct snapshot_row *row; /* or NULL */
    const char *policy, *detail;    /* or NULL */
};

/* Owns its text, which is printable and may be NULL. It is stored, so it has words in place of enums. */
struct notice {
    char *id; /* of the incident: its beginning and its end share it */
    char *receiver, *cluster;
    char *problem, *severity, *condition, *cause, *policy;
    char *what; /* "failed (disk full)", "the cluster cannot be read" */
    char *detail, *advice, *fix, *command;
    struct text_list indices; /* the first NOTICE_NAMES */
    int64_t index_count, acked_count;
    int64_t began_ms, ended_ms; /* `ended_ms` is 0 in the notice of a beginning */
    int64_t made_ms;
    int tries; /* not stored */
};

extern const struct member notice_members[];

/* Problems with the same group share a notice. The caller frees it. */
char *problem_group(const struct problem *problem);
/* Describes `problem`, which stands for the whole group, once the notice has its indices. */
void notice_describe(struct notice *notice, const struct problem *problem, const struct settings *settings,
                     int64_t now_ms);
void notice_add_index(struct notice *notice, const char *index);
/* The last one stays, so that the notice is still about something. */
void notice_remove_index(struct notice *notice, const char *index);
/* One line; and the paragraphs below it. The caller frees them. */
char *notice_summary(const struct notice *notice);
char *notice_details(const struct notice *notice);
void notice_clear(struct notice *notice);

#endif
