/* The SQL plugin runs VACUUM and plain queries in a session: an interactive job, which is billed until it has
 * been idle for minutes and counts towards a limit. So this machine's jobs share one for each data source. */
#ifndef FLINTOP_ASYNC_QUERY_SESSION_H
#define FLINTOP_ASYNC_QUERY_SESSION_H

#include <flintop/plugin.h>

#define SESSION_ID_SIZE 256

struct session {
    char id[SESSION_ID_SIZE]; /* empty when there is none */
    int file;                 /* holds the id, and is locked; or -1 */
};

/* Waits for this job's turn, and reads the last session's id. False if the job must stop. The SQL plugin
 * replaces a session that has ended, and without the file every job gets a new one. */
bool session_take(struct session *session, struct flintop_job *job, const char *datasource);
/* Remembers the session that the SQL plugin chose, unless `id` is empty, and ends the turn. */
void session_pass_on(struct session *session, struct flintop_job *job, const char *id);
/* Whether its job has ended or fallen silent. The API goes on calling its statements `waiting` or `running`.
 */
bool session_is_over(const struct session *session, struct flintop_job *job, const char *datasource);

#endif
