/* A file's name in a skipping index and in the checkpoint. */
#ifndef FLINTOP_PLUGINS_FILE_URI_H
#define FLINTOP_PLUGINS_FILE_URI_H

#include <stdbool.h>

/* As Spark spells it, always UTF-8. `path` is absolute, or an object's URI with nothing escaped. The caller
 * frees it. */
char *file_uri(const char *path);
/* The reverse. */
char *file_uri_path(const char *uri);
/* Whether `uri` names `outer`, or something in that folder. Paths will do too. */
bool file_uri_is_within(const char *uri, const char *outer);

#endif
