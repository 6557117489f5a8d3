/* Index names and entry ids, as Flint derives them. The caller frees every result. */
#ifndef FLINTOP_MODEL_NAME_H
#define FLINTOP_MODEL_NAME_H

#include "core/base/text.h"

#define INDEX_PREFIX "flint_"
#define LOG_PREFIX ".query_execution_request"
#define LONGEST_INDEX_NAME 255

enum kind {
    KIND_UNKNOWN,
    KIND_SKIPPING,
    KIND_COVERING,
    KIND_MV,
};

/* "skipping", "covering", "mv"; NULL for KIND_UNKNOWN. */
const char *kind_name(enum kind kind);
enum kind kind_parse(const char *text);

/* Not yet sanitised. `qualified` is catalog.database.table (or view), unquoted; `index` is a covering
 * index's. */
char *name_of_index(enum kind kind, const char *qualified, const char *index);
char *name_sanitise(const char *name);
/* Whether a sanitised name means exactly one Flint index in a URL: no wildcard, list or date math. */
bool name_is_exact(const char *name);
char *name_to_entry_id(const char *sanitised);
/* Sanitised, also for ids that old Flint made. NULL if the id is not the base64 of a name. */
char *name_from_entry_id(const char *id);
/* The state log of a data source, which may be "". */
char *name_of_log(const char *datasource);

/* Adds catalog, database and the rest, which may hold dots; fewer if `qualified` has fewer. */
void name_split(struct text_list *parts, const char *qualified);
/* Whether two SQL names are one to Spark, which ignores case. NULL equals only NULL. */
bool name_same(const char *a, const char *b);

#endif
