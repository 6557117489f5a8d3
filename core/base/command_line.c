#include "core/base/command_line.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/buffer.h"
#include "core/base/machine.h"

#define BLANKS " \t\n\v\f\r"

/* Returns where the word ends, or NULL if a quote is left open. */
static const char *read_word(struct buffer *word, const char *at, const struct placeholder *placeholders,
                             size_t placeholder_count)
{
    if (text_has_prefix(at, "~/")) {
        char *home = machine_home();
        buffer_add(word, home);
        free(home);
        at++;
    }
    char quote = '\0';
    for (; *at && (quote || !strchr(BLANKS, *at)); at++) {
        size_t i = 0;
        while (i < placeholder_count && !text_has_prefix(at, placeholders[i].name))
            i++;
        if (i < placeholder_count) {
            buffer_add(word, placeholders[i].value);
            at += strlen(placeholders[i].name) - 1;
        } else if (*at == '\\' && at[1] && (!quote || (quote == '"' && strchr("\"\\$`", at[1])))) {
            buffer_add_char(word, *++at);
        } else if (*at == quote) {
            quote = '\0';
        } else if (!quote && strchr("'\"", *at)) {
            quote = *at;
        } else {
            buffer_add_char(word, *at);
        }
    }
    return quote ? NULL : at;
}

int command_line_split(struct text_list *arguments, const char *line, const struct placeholder *placeholders,
                       size_t placeholder_count, struct error *err)
{
    /* In the argument of sh -c, a placeholder's value would be run as code. */
    const char *advice = placeholder_count ? "put the command in a script" : "write sh -c '...'";
    for (line += strspn(line, BLANKS); *line; line += strspn(line, BLANKS)) {
        struct buffer word = {0};
        const char *end = read_word(&word, line, placeholders, placeholder_count);
        text_list_take(arguments, buffer_take(&word));
        if (!end || strspn(line, "|&;<>") == (size_t)(end - line)) {
            text_list_free(arguments);
            return end ? error_set(err, ERROR_USAGE, "'%c' needs a shell: %s", *line, advice)
                       : error_set(err, ERROR_USAGE, "a quote in the command is not closed");
        }
        line = end;
    }
    return 0;
}
