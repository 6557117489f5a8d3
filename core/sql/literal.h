/* The literals of SQL. Numbers stay text throughout, so that no digit is lost. */
#ifndef FLINTOP_SQL_LITERAL_H
#define FLINTOP_SQL_LITERAL_H

#include "core/base/lexer.h"

/* A string, a signed number, TRUE or FALSE, as text for the caller to free. */
int parse_scalar(char **out, struct lexer *lexer);
/* Any value of an INSERT, as text for the caller to free, or NULL. */
int parse_value(char **out, struct lexer *lexer);

#endif
