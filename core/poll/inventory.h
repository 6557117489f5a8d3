/* The data indices, with their definitions, health, sizes and schedules. */
#ifndef FLINTOP_POLL_INVENTORY_H
#define FLINTOP_POLL_INVENTORY_H

#include "core/base/map.h"
#include "core/poll/snapshot.h"

/* The search by id for an entry that no ledger has. */
enum lookup {
    LOOKUP_NONE,
    LOOKUP_ABSENT,
    LOOKUP_ELSEWHERE, /* it is in a log that is not being watched */
    LOOKUP_REFUSED,
};

/* One data index. */
struct stock {
    char *name;
    char *catalog; /* of its table, in lower case; or NULL */
    struct text_list aliases;
    uint64_t digest;  /* of what the cluster said of it */
    unsigned listing; /* the last one that held it */
    struct data_index data;
    struct definition *definition;
    bool shares_checkpoint;

    struct schedule schedule;
    bool schedule_asked;
    enum lookup lookup;
    char *refusal;   /* why its schedule or its entry could not be looked up */
    unsigned joined; /* the last join that found its entry */

    int64_t writes, measured_ms; /* indexing.index_total, and when it was read, by the steady clock */
    int64_t deleted_docs;
    struct trend trend; /* but for its beats */
};

struct inventory {
    struct map stocks;   /* by name */
    struct map by_alias; /* these two lend from `stocks` */
    struct map by_entry_id;
    unsigned listing;
};

void inventory_free(struct inventory *inventory);
void stock_refuse(struct stock *stock, const char *why);

/* Each `path` is for indices that match an escaped pattern or list of names, and the caller frees it. Each
 * `take` reads the reply's body, and fails only on one that is not JSON. */
char *inventory_list_path(const char *pattern);
/* `asked` holds the names that were asked for; NULL means that this is all there is. */
int inventory_take_list(struct inventory *inventory, const char *body, const struct text_list *asked,
                        struct error *err);
char *inventory_sizes_path(const char *pattern);
/* Only a `regular` reading, of all indices, adds to their trends. */
int inventory_take_sizes(struct inventory *inventory, const char *body, bool regular, struct error *err);
char *inventory_health_path(void);
/* Takes the reply's `indices`. */
void inventory_take_health(struct inventory *inventory, struct token indices);
/* For when they can no longer be read. */
void inventory_forget_sizes(struct inventory *inventory);

#endif
