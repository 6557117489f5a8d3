/* Spark SQL's tokens, one at a time, for the parsers of types, statements and conditions. What a parser tried
 * and did not find at the current token is remembered, and becomes the error's "expected ...". */
#ifndef FLINTOP_BASE_LEXER_H
#define FLINTOP_BASE_LEXER_H

#include "core/base/buffer.h"
#include "core/base/error.h"
#include "core/base/text.h"

/* How deep types and values may nest. */
#define LEXER_DEPTH_LIMIT 32

enum lexeme_kind {
    LEXEME_END,
    LEXEME_WORD,
    LEXEME_QUOTED_NAME,
    LEXEME_STRING,
    LEXEME_NUMBER,
    LEXEME_SYMBOL,   /* any other single character */
    LEXEME_UNCLOSED, /* a string, quoted name or comment that runs to the end */
};

struct lexeme {
    enum lexeme_kind kind;
    const char *start;
    size_t length;
};

/* Owns nothing, so a copy can look ahead. */
struct lexer {
    const char *text;
    struct lexeme token;
    const char *previous_end; /* of the token before */
    const char *expected[24];
    size_t expected_count;
    struct error *err;
};

/* Fails if `text` is not UTF-8. Every error is ERROR_USAGE, and goes to `err`. */
MUST_CHECK int lexer_start(struct lexer *lexer, const char *text, struct error *err);
void lexer_advance(struct lexer *lexer);

/* `words` are keywords in any case, or symbols, with a space between them: "IF NOT EXISTS", "(". */
bool lexer_sees(const struct lexer *lexer, const char *words);
/* Takes all of them or none. */
bool lexer_accept(struct lexer *lexer, const char *words);
int lexer_expect(struct lexer *lexer, const char *words);

/* Each takes one token, and gives its value for the caller to free. `what` describes it: "a column name". */
int lexer_name(char **out, struct lexer *lexer, const char *what);
int lexer_string(char **out, struct lexer *lexer, const char *what);
int lexer_integer(int *out, struct lexer *lexer, const char *what, int least, int most);
/* lexer_string refuses '\0'. This fills an empty buffer, whose length then tells where the text ends. */
int lexer_string_with_nul(struct buffer *out, struct lexer *lexer, const char *what);

/* Adds to what was expected here; NULL adds nothing. */
void lexer_note_expected(struct lexer *lexer, const char *what);
/* Sets the error from all that was expected here; `what` is one more thing, or NULL. */
void lexer_report(struct lexer *lexer, const char *what);
/* "line L, column C: ...", then that line, and a caret under `where`. */
void lexer_report_at(const struct lexer *lexer, const char *where, const char *format, ...) PRINTF_LIKE(3, 4);
#define lexer_fail(...) (lexer_report(__VA_ARGS__), error_result())
#define lexer_fail_at(...) (lexer_report_at(__VA_ARGS__), error_result())

/* Whether `name` reads as one word, and so needs no backticks. */
bool lexer_is_word(const char *name);
/* The reverse of lexer_name and lexer_string: in backticks, and in double quotes. */
void lexer_quote_name(struct buffer *out, const char *name);
void lexer_quote_string(struct buffer *out, const char *text, size_t length);

#endif
