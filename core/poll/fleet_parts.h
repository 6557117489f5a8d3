/* What the files that make up a fleet share. A poll gathers, joins, confirms what looks wrong, and publishes.
 */
#ifndef FLINTOP_POLL_FLEET_PARTS_H
#define FLINTOP_POLL_FLEET_PARTS_H

#include "core/base/encoding.h"
#include "core/poll/fleet.h"
#include "core/poll/inventory.h"
#include "core/poll/ledger.h"

/* Where a row came from. It has a slot, a stock or both. */
struct origin {
    struct ledger *ledger;
    struct slot *slot;
    struct stock *stock;
};

/* A costly reading, which takes only a small share of the time however often it is wanted. */
struct chore {
    bool wanted;
    int64_t allowed_ms; /* by the steady clock */
};

struct fleet {
    struct http_client *http;
    const struct settings *settings;
    bool watching;
    struct limits limits;
    struct team_causes *causes;
    int64_t poll_ms, slow_cycle_ms, retention_ms;
    char *own_log;    /* of cluster.datasource, or NULL */
    char *own_prefix; /* how its indices' names start */
    bool reads_all;   /* every flint_* index is listed, not only those with that prefix */
    char installation[RANDOM_ID_SIZE];

    char *cluster_state; /* its uuid, or NULL */
    char *cluster_name;
    enum health health;
    int64_t clock_offset_ms;
    uint64_t schedules_digest;
    struct text_list logs; /* all, watched or not */
    struct map ledgers;    /* by name */
    struct inventory inventory;
    struct text_list
        unlistable; /* indices whose metadata is blocked, which fails any request that matches them */
    struct text_list disabled_sources;
    struct ledger_news news;
    /* Why each cannot be read, or NULL. */
    char *logs_problem, *list_problem, *sizes_problem, *health_problem;

    bool slow_cycle;       /* this poll is one */
    bool shaken;           /* the last poll did not finish, or there was none */
    int64_t slow_cycle_at; /* by the steady clock */
    struct chore listing;
    int64_t previous_ms; /* when the last finished poll began */

    struct snapshot_row *rows; /* of the last join; they lend from the above */
    struct origin *origins;
    size_t row_count, row_room;
    size_t elsewhere; /* indices left out, since their entry is in a log that is not watched */
    unsigned joins;
    uint64_t digest; /* of the last snapshot */
};

/* Sends a read. A watching fleet has its own rhythm, and does not try again. */
struct http_request fleet_request(const struct fleet *fleet, const char *path, const char *body);
/* A 403 leaves a part unknown; any other failure ends the poll. */
int fleet_check_reply(const struct http_reply *reply, struct error *err);
/* The scanner cannot say what is wrong with a reply that it failed on. This adds it to `err`, and gives -1.
 */
int fleet_explain(const struct http_reply *reply, struct error *err);
void fleet_note_problem(char **problem, const struct http_reply *reply);

/* gather.c: reads what is due. */
int fleet_gather(struct fleet *fleet, struct error *err);

/* listing.c: the escaped pattern for the data indices. The caller frees it. */
char *fleet_pattern(const struct fleet *fleet);
/* Takes the reply for that pattern. */
int fleet_take_list(struct fleet *fleet, const struct http_reply *reply, struct error *err);
/* Reads again the indices in `news.changed`. */
int fleet_reread(struct fleet *fleet, struct error *err);

/* logs.c */
int fleet_list_logs(struct fleet *fleet, struct error *err);
struct ledger *fleet_add_ledger(struct fleet *fleet, const char *log);
/* Fills `body` with the searches of the unsettled ledgers, and gives their path; NULL if there are none. */
const char *fleet_ask_logs(struct buffer *body, const struct fleet *fleet, bool ask_clock);
int fleet_absorb_logs(struct fleet *fleet, const struct http_reply *reply, struct error *err);
/* Searches until every ledger is settled, and finds the logs that hide their documents. */
int fleet_settle_logs(struct fleet *fleet, struct error *err);

/* join.c: fills `rows`. */
void fleet_join(struct fleet *fleet, int64_t now_ms);
/* The log that should hold a stock's entry, or NULL. The caller frees it. */
char *fleet_home_log(const struct fleet *fleet, const struct stock *stock);

/* confirm.c: asks in real time about the rows that look wrong. Sets `learnt` if they must be joined again. */
int fleet_confirm(bool *learnt, struct fleet *fleet, struct error *err);

/* recall.c: compares stale rows with what earlier runs saw. True if the rows must be joined again. */
bool fleet_recall_beats(struct fleet *fleet, int64_t now_ms);

/* publish.c: NULL if it would show nothing new. */
struct snapshot *fleet_publish(struct fleet *fleet, int64_t now_ms);

/* banners.c: fills `banners`, `watch_only` and `incomplete` from the fleet's rows. */
void fleet_add_banners(struct snapshot *snapshot, const struct fleet *fleet, int64_t now_ms);

#endif
