/* What the SQL plugin says of its data sources. */
#ifndef FLINTOP_STORE_DATASOURCES_H
#define FLINTOP_STORE_DATASOURCES_H

#include "core/http/client.h"
#include "core/model/row.h"

/* Whether the SQL plugin may keep the index fresh, or once did: its jobs run on EMR, where they have ids.
 * Looking asks that plugin only then, since it creates an index of its own when first asked. */
bool datasources_may_manage(const struct index_row *row);
/* Replaces the list with the names of the disabled ones, in lower case. Without the SQL plugin, or the right
 * to ask it, there are none. Fails, and leaves the list alone, if no answer came. `once` is as in a request.
 */
MUST_CHECK int datasources_read_disabled(struct text_list *disabled, struct http_client *http, bool once,
                                         struct error *err);

#endif
