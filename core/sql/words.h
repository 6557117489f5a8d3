/* The words of SQL that the parser reads and the printer writes. */
#ifndef FLINTOP_SQL_WORDS_H
#define FLINTOP_SQL_WORDS_H

#include "core/sql/statement.h"

/* For an index, the verb's words come before the kind's: "CREATE", then "SKIPPING INDEX". */
const char *verb_words(enum verb verb);
const char *kind_words(enum kind kind);

#endif
