#include "core/sql/words.h"

const char *verb_words(enum verb verb)
{
    static const char *const words[] = {
        [VERB_CREATE] = "CREATE",
        [VERB_REFRESH] = "REFRESH",
        [VERB_ALTER] = "ALTER",
        [VERB_DROP] = "DROP",
        [VERB_VACUUM] = "VACUUM",
        [VERB_DESCRIBE] = "DESCRIBE",
        [VERB_RECOVER] = "RECOVER INDEX JOB",
        [VERB_SHOW_INDEXES] = "SHOW FLINT INDEXES",
        [VERB_SHOW_CREATE] = "SHOW CREATE",
        [VERB_CREATE_TABLE] = "CREATE TABLE",
        [VERB_DROP_TABLE] = "DROP TABLE",
        [VERB_SHOW_TABLES] = "SHOW TABLES",
        [VERB_INSERT] = "INSERT INTO",
    };
    return words[verb];
}

const char *kind_words(enum kind kind)
{
    static const char *const words[] = {
        [KIND_UNKNOWN] = "",
        [KIND_SKIPPING] = "SKIPPING INDEX",
        [KIND_COVERING] = "INDEX",
        [KIND_MV] = "MATERIALIZED VIEW",
    };
    return words[kind];
}
