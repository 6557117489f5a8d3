/* What reading showed that is no error, but that the operator should hear: of one file, or summed over many.
 */
#ifndef FLINTOP_PLUGINS_FINDINGS_H
#define FLINTOP_PLUGINS_FINDINGS_H

#include "core/base/text.h"
#include "lib/table/field_path.h"

/* Of each kind, the first is told, with the number of files that had one. */
enum note_kind {
    NOTE_MORE_FIELDS,
    NOTE_FEWER_FIELDS,
    NOTE_SEPARATOR,
    NOTE_HEADER,
    NOTE_TITLE,
    NOTE_PADDING,
    NOTE_EMPTY_ROW,
    NOTE_TIME_PATTERN,
    NOTE_JSON_LAYOUT,
    NOTE_KINDS
};

/* A column or struct field that the index uses. */
struct watched_field {
    struct field_path path; /* it passes through arrays without a step */
    char *name;
    size_t outer; /* the watched struct that holds it, or its own number */
};

/* Start from {0}. */
struct findings {
    struct note {
        char *text;
        uint64_t files;
    } notes[NOTE_KINDS];
    uint64_t nulled; /* values, in mode PERMISSIVE */
    char *first_nulled;
    /* By watched field; NULL until there is a row. */
    struct supply {
        bool seen;
        char *hint; /* where its values may be instead */
    } * supplies;
    size_t supply_count, seen_count;
};

/* Adds the field, and every struct field inside it, to `source->watched`. */
void findings_watch(struct source *source, const struct field_path *path, const char *name);
void findings_unwatch(struct source *source);

void findings_look_at_row(struct findings *findings, const struct source *source, const struct value *row);

static inline void findings_add_row(struct findings *findings, const struct source *source,
                                    const struct value *row)
{
    if (findings->seen_count < source->watched_count)
        findings_look_at_row(findings, source, row);
}

void findings_add_batch(struct findings *findings, const struct source *source, struct row_batch batch);
/* The file has `key` where `member` was probably meant. */
void findings_hint_key(struct findings *findings, const struct source *source,
                       const struct flintop_type *member, struct slice key);
/* Looks in the path of a file that has been read for folders named after fields that it never supplied. */
void findings_hint_folders(struct findings *findings, const struct source *source, const char *path);

/* Moves `part` into `sum`. */
void findings_merge(struct findings *sum, struct findings *part);
/* Adds a sentence to `out` for each finding. */
void findings_describe(struct text_list *out, const struct findings *findings, const struct source *source);
/* Leaves {0}. */
void findings_release(struct findings *findings);

#endif
