/* Finding the passwords among a Spark job's settings, and blanking them out of what the job has said. */
#ifndef FLINTOP_PLUGINS_SECRETS_H
#define FLINTOP_PLUGINS_SECRETS_H

#include <jansson.h>

/* Overwrites each password of `settings` wherever the text has it, also escaped or cut short, and whatever
 * the text itself presents as one. `settings` is any JSON, or NULL: its keys and all of its strings are
 * searched.
 */
void secrets_hide(char *text, const json_t *settings);

#endif
