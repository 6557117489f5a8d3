/* The text of a setting's value: checking it, and reading numbers from it. */
#ifndef FLINTOP_CONFIG_VALUE_H
#define FLINTOP_CONFIG_VALUE_H

#include "core/base/text.h"
#include "core/config/table.h"

/* Gives the value in its canonical spelling, or NULL for an empty one, which unsets it. A relative path is
 * taken from `folder`, or else the working directory. The caller frees it. An error never quotes a URL. */
MUST_CHECK int value_check(char **out, const struct setting *setting, const char *text, const char *folder,
                           struct error *err);
/* Of a count, size or duration that has passed the check. */
int64_t value_number(const struct setting *setting, const char *text);
/* Adds the folders and URIs of a list with commas between them, which may be NULL. */
void value_split_locations(struct text_list *out, const char *text);
/* "500ms", "10s", "3m", "8h", "2d", "1h30m". */
MUST_CHECK int duration_parse(int64_t *out_ms, const char *text, struct error *err);

#endif
