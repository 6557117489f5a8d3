/* Spark SQL's tokens, one at a time, for the parsers of types and of statements. What a parser tried and did
 * not find at the current token is remembered, and becomes the error's "expected ...". */
#ifndef FLINTOP_MODEL_SCANNER_H
#define FLINTOP_MODEL_SCANNER_H

#include "core/base/buffer.h"
#include "core/base/error.h"
#include "core/base/text.h"

/* How deep types and values may nest. */
#define SCANNER_DEPTH_LIMIT 32

enum token_kind {
    TOKEN_END,
    TOKEN_WORD,
    TOKEN_QUOTED_NAME,
    TOKEN_STRING,
    TOKEN_NUMBER,
    TOKEN_SYMBOL,   /* any other single character */
    TOKEN_UNCLOSED, /* a string, quoted name or comment that runs to the end */
};

struct token {
    enum token_kind kind;
    const char *start;
    size_t length;
};

/* Owns nothing, so a copy can look ahead. */
struct scanner {
    const char *text;
    struct token token;
    const char *previous_end; /* of the token before */
    const char *expected[24];
    size_t expected_count;
    struct error *err;
};

/* Fails if `text` is not UTF-8. Every error is ERROR_USAGE, and goes to `err`. */
int scanner_start(struct scanner *scanner, const char *text, struct error *err);
void scanner_advance(struct scanner *scanner);

/* `words` are keywords in any case, or symbols, with a space between them: "IF NOT EXISTS", "(". */
bool scanner_sees(const struct scanner *scanner, const char *words);
/* Takes all of them or none. */
bool scanner_accept(struct scanner *scanner, const char *words);
int scanner_expect(struct scanner *scanner, const char *words);

/* Each takes one token, and gives its value for the caller to free. `what` describes it: "a column name". */
int scanner_name(char **out, struct scanner *scanner, const char *what);
int scanner_string(char **out, struct scanner *scanner, const char *what);
int scanner_integer(int *out, struct scanner *scanner, const char *what, int least, int most);

/* Sets the error from all that was expected here; `what` is one more thing, or NULL. */
void scanner_report(struct scanner *scanner, const char *what);
/* "line L, column C: ...", then that line, and a caret under `where`. */
void scanner_report_at(const struct scanner *scanner, const char *where, const char *format, ...)
    PRINTF_LIKE(3, 4);
#define scanner_fail(...) (scanner_report(__VA_ARGS__), error_result())
#define scanner_fail_at(...) (scanner_report_at(__VA_ARGS__), error_result())

/* Whether `name` reads as one word, and so needs no backticks. */
bool scanner_is_word(const char *name);
/* The reverse of scanner_name and scanner_string: in backticks, and in double quotes. */
void scanner_quote_name(struct buffer *out, const char *name);
void scanner_quote_string(struct buffer *out, const char *text);

#endif
