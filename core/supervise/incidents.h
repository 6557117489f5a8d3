/* From problems to notices: grouping by cause, and damping. Pure, with the time passed in. */
#ifndef FLINTOP_SUPERVISE_INCIDENTS_H
#define FLINTOP_SUPERVISE_INCIDENTS_H

#include "core/base/clock.h"
#include "core/supervise/notice.h"

#define NOTICE_LIFE_MS DAY_MS

struct incident_member {
    uint64_t key;
    int64_t clear_ms; /* since when its problem has been gone, or 0 */
};

/* Problems that one receiver was told of in one notice. */
struct incident {
    struct notice notice; /* of its beginning; problems that join later are counted in */
    char *group;
    int rank; /* of its severity */
    struct incident_member *members;
    size_t member_count;
    size_t told_count;  /* the first so many were in the notice; the rest joined silently */
    int64_t unknown_ms; /* since when the leader has had no receiver of that name, or 0 */
};

/* Start from {0}. */
struct incidents {
    struct incident *open;
    size_t open_count;
    struct notice *outbox; /* not yet delivered, oldest first */
    size_t outbox_count;
};

/* Takes all that is wrong now in the eyes of one receiver, sorts it, and says whether anything changed.
 * - An incident ends once each of its problems is acked, or has been gone for serve.settle_after.
 * - A problem joins an incident of its group that was announced within serve.group_within, or begins one.
 * - One that joined silently is announced after that time, if all that the notice told of are gone.
 * - A problem that changes its form stays where it is, but is announced again if it becomes more severe. */
bool incidents_update(struct incidents *incidents, const char *receiver, struct problem *problems,
                      size_t count, const struct settings *settings, int64_t now_ms);
void incidents_remove_notice(struct incidents *incidents, size_t position);
/* What belongs to any other receiver is kept for NOTICE_LIFE_MS, since a supervisor that has that receiver
 * may take over again. Says whether anything changed. */
bool incidents_expire_others(struct incidents *incidents, const struct text_list *receivers, int64_t now_ms);
void incidents_free(struct incidents *incidents);

json_t *incidents_to_json(const struct incidents *incidents);
void incidents_from_json(struct incidents *out, const json_t *json);

#endif
