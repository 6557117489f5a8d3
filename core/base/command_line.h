/* Splits a command line into arguments without running a shell. Quotes and backslashes work as in a shell,
 * and so does a leading "~/"; nothing else is expanded. */
#ifndef FLINTOP_BASE_COMMAND_LINE_H
#define FLINTOP_BASE_COMMAND_LINE_H

#include "core/base/error.h"
#include "core/base/text.h"

/* A `name` such as "{index}" is replaced by its `value`, which stays within one argument whatever it holds.
 */
struct placeholder {
    const char *name, *value;
};

/* Fills an empty list, and leaves it empty on failure. A blank line gives no arguments. */
MUST_CHECK int command_line_split(struct text_list *arguments, const char *line,
                                  const struct placeholder *placeholders, size_t placeholder_count,
                                  struct error *err);

#endif
