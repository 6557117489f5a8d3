/* Brings an index in line with its table's files, pass by pass. docs/local-refresh.md says why it is exact.
 */
#ifndef FLINTOP_PLUGINS_REFRESH_H
#define FLINTOP_PLUGINS_REFRESH_H

#include "lib/refresh/refresher.h"

/* Both return 0, also when the job was told to stop, or -1 with the cause given to the host. */

int refresh_once(struct flintop_job *job, enum refresher_mode mode);
/* Makes a pass at each refresh_interval or, without one, whenever a file changes, until the job must stop. */
int refresh_stream(struct flintop_job *job);

#endif
