/* Saying where a text went wrong, and what was expected there. */
#include "core/base/lexer.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define EXCERPT_REACH 36 /* characters shown on either side of an error */
#define FOUND_SIZE 48

static bool ends_line(char c)
{
    return !c || c == '\r' || c == '\n';
}

static bool starts_character(char byte)
{
    return ((unsigned char)byte & 0xc0) != 0x80;
}

static size_t count_characters(const char *from, const char *to)
{
    size_t count = 0;
    for (; from < to; from++)
        count += starts_character(*from);
    return count;
}

static void add_excerpt(struct buffer *out, const char *line, const char *where)
{
    const char *from = where, *to = where;
    for (int shown = 0; from > line && shown < EXCERPT_REACH;)
        shown += starts_character(*--from);
    for (int shown = 0; !ends_line(*to) && shown < EXCERPT_REACH;)
        shown += starts_character(*++to);
    char *piece = xstrndup(from, (size_t)(to - from));
    char *printable = text_printable(piece, false);
    const char *margin = from > line ? "  ..." : "  ";
    buffer_printf(out, "\n%s%s%s\n%*s^", margin, printable, !ends_line(*to) ? "..." : "",
                  (int)(strlen(margin) + count_characters(from, where)), "");
    free(printable);
    free(piece);
}

void lexer_report_at(const struct lexer *lexer, const char *where, const char *format, ...)
{
    size_t number = 1;
    const char *line = lexer->text;
    for (const char *at = line; at < where; at++) {
        if (*at == '\n') {
            number++;
            line = at + 1;
        }
    }
    char *message = NULL;
    FORMAT_ARGUMENTS(message, format);
    struct buffer excerpt = {0};
    add_excerpt(&excerpt, line, where);
    error_format(lexer->err, ERROR_USAGE, "line %zu, column %zu: %s%s", number,
                 count_characters(line, where) + 1, message, buffer_text(&excerpt));
    buffer_free(&excerpt);
    free(message);
}

static void add_found(struct buffer *out, struct lexeme token)
{
    if (token.kind == LEXEME_END) {
        buffer_add(out, "the end");
        return;
    }
    char shown[FOUND_SIZE];
    text_copy(shown, token.length < sizeof shown ? token.length + 1 : sizeof shown, token.start);
    char *printable = text_printable(shown, false);
    buffer_printf(out, token.kind == LEXEME_SYMBOL ? "'%s'" : "%s", printable);
    free(printable);
}

void lexer_report(struct lexer *lexer, const char *what)
{
    struct lexeme token = lexer->token;
    if (token.kind == LEXEME_UNCLOSED) {
        const char *opened = *token.start == '/' ? "comment" : *token.start == '`' ? "quoted name" : "string";
        lexer_report_at(lexer, token.start, "expected the end of the %s that starts here", opened);
        return;
    }
    lexer_note_expected(lexer, what);
    struct buffer message = {0};
    for (size_t i = 0; i < lexer->expected_count; i++) {
        const char *expected = lexer->expected[i];
        buffer_add(&message, i == 0 ? "" : i + 1 < lexer->expected_count ? ", " : " or ");
        buffer_printf(&message, isalpha((unsigned char)*expected) ? "%s" : "'%s'", expected);
    }
    buffer_add(&message, ", found ");
    add_found(&message, token);
    lexer_report_at(lexer, token.kind == LEXEME_END ? lexer->previous_end : token.start, "expected %s",
                    buffer_text(&message));
    buffer_free(&message);
}
