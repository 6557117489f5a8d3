/* Two checkpoint keys that the host answers itself and never stores. They are no part of the ABI. */
#ifndef FLINTOP_PLUGINS_HOST_KEYS_H
#define FLINTOP_PLUGINS_HOST_KEYS_H

/* Each get takes one row that OpenSearch has rejected, as the cause, a line break and the row's id; or NULL.
 * After the first get such a row no longer fails the job, provided that it is taken before the next commit.
 */
#define HOST_KEY_REJECTED "flintop:rejected"
/* Put why the job waits for its source, or NULL once it no longer does. The index shows as stalled meanwhile.
 */
#define HOST_KEY_WAITING "flintop:waiting"

#endif
