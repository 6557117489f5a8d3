#include "lib/table/findings.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MOST_NAMED = 20
};

static void watch(struct source *source, struct field_path path, const char *name, size_t outer)
{
    size_t own = source->watched_count;
    *ARRAY_PUSH(source->watched, source->watched_count) = (struct watched_field){path, xstrdup(name), outer};
    const struct flintop_type *type = path.type;
    while (type->id == FLINTOP_ARRAY)
        type = type->members;
    if (type->id != FLINTOP_STRUCT || path.depth++ == FIELD_PATH_DEPTH)
        return;
    for (size_t i = 0; i < type->member_count; i++) {
        char *inner = xasprintf("%s.%s", name, type->members[i].name);
        path.steps[path.depth - 1] = i;
        path.type = &type->members[i];
        watch(source, path, inner, own);
        free(inner);
    }
}

void findings_watch(struct source *source, const struct field_path *path, const char *name)
{
    for (size_t i = 0; i < source->watched_count; i++)
        if (source->watched[i].path.type == path->type)
            return;
    if (path->steps[0] < source->stored_count)
        watch(source, *path, name, source->watched_count);
}

void findings_unwatch(struct source *source)
{
    for (size_t i = 0; i < source->watched_count; i++)
        free(source->watched[i].name);
    free(source->watched);
}

static bool has_value(const struct value *value, const struct flintop_type *type, const size_t *steps,
                      size_t depth)
{
    if (!value->present || !depth)
        return value->present;
    if (type->id == FLINTOP_STRUCT)
        return has_value(&value->items[*steps], &type->members[*steps], steps + 1, depth - 1);
    for (size_t i = 0; i < value->count; i++)
        if (has_value(&value->items[i], type->members, steps, depth))
            return true;
    return false;
}

static void make_supplies(struct findings *findings, size_t count)
{
    if (findings->supplies)
        return;
    findings->supplies = xcalloc(count, sizeof *findings->supplies);
    findings->supply_count = count;
}

void findings_look_at_row(struct findings *findings, const struct source *source, const struct value *row)
{
    make_supplies(findings, source->watched_count);
    for (size_t i = 0; i < source->watched_count; i++) {
        const struct field_path *path = &source->watched[i].path;
        size_t column = path->steps[0];
        if (!findings->supplies[i].seen &&
            has_value(&row[column], &source->table->columns[column], path->steps + 1, path->depth - 1)) {
            findings->supplies[i].seen = true;
            findings->seen_count++;
        }
    }
}

void findings_add_batch(struct findings *findings, const struct source *source, struct row_batch batch)
{
    for (size_t i = 0; i < findings->supply_count; i++) {
        const struct value *column = batch.columns[source->watched[i].path.steps[0]];
        for (size_t row = 0; row < batch.count && !findings->supplies[i].seen; row++) {
            findings->supplies[i].seen = column[row].present;
            findings->seen_count += column[row].present;
        }
    }
}

void findings_hint_key(struct findings *findings, const struct source *source,
                       const struct flintop_type *member, struct slice key)
{
    for (size_t i = 0; i < source->watched_count; i++) {
        if (source->watched[i].path.type != member)
            continue;
        make_supplies(findings, source->watched_count);
        if (!findings->supplies[i].hint)
            findings->supplies[i].hint =
                xasprintf("the files spell its key `%s`, so name it that way", slice_excerpt(key).text);
    }
}

void findings_hint_folders(struct findings *findings, const struct source *source, const char *path)
{
    for (size_t i = 0; i < findings->supply_count; i++) {
        struct supply *supply = &findings->supplies[i];
        if (supply->seen || supply->hint)
            continue;
        char *start = xasprintf("/%s=", source->watched[i].name);
        const char *folder = strcasestr(path, start);
        if (folder)
            supply->hint = xasprintf("to take it from folders such as %.*s, create the table with "
                                     "PARTITIONED BY (%s)",
                                     (int)strcspn(folder + 1, "/"), folder + 1, source->watched[i].name);
        free(start);
    }
}

static void keep_first(char **kept, char **offered)
{
    if (*kept)
        return;
    *kept = *offered;
    *offered = NULL;
}

void findings_merge(struct findings *sum, struct findings *part)
{
    for (size_t i = 0; i < NOTE_KINDS; i++) {
        sum->notes[i].files += part->notes[i].files;
        keep_first(&sum->notes[i].text, &part->notes[i].text);
    }
    sum->nulled += part->nulled;
    keep_first(&sum->first_nulled, &part->first_nulled);
    for (size_t i = 0; i < part->supply_count; i++) {
        make_supplies(sum, part->supply_count);
        sum->supplies[i].seen |= part->supplies[i].seen;
        keep_first(&sum->supplies[i].hint, &part->supplies[i].hint);
    }
    findings_release(part);
}

static void describe_supplies(struct text_list *out, const struct findings *findings,
                              const struct source *source)
{
    struct buffer names = {0};
    size_t count = 0;
    for (size_t i = 0; i < findings->supply_count; i++) {
        const struct watched_field *field = &source->watched[i];
        const struct supply *supply = &findings->supplies[i];
        if (supply->seen || (field->outer != i && !findings->supplies[field->outer].seen))
            continue;
        if (supply->hint)
            text_list_take(
                out, xasprintf("no row that was read has a value for %s; %s", field->name, supply->hint));
        else if (++count <= MOST_NAMED)
            buffer_printf(&names, "%s%s", count > 1 ? ", " : "", field->name);
    }
    if (count > MOST_NAMED)
        buffer_printf(&names, " and %zu more", count - MOST_NAMED);
    if (count)
        text_list_take(out, xasprintf("no row that was read has a value for %s", names.data));
    buffer_free(&names);
}

void findings_describe(struct text_list *out, const struct findings *findings, const struct source *source)
{
    for (const struct note *note = findings->notes; note < findings->notes + NOTE_KINDS; note++) {
        if (note->files > 1)
            text_list_take(out,
                           xasprintf("%s (the first of %" PRIu64 " such files)", note->text, note->files));
        else if (note->files)
            text_list_add(out, note->text);
    }
    if (findings->nulled)
        text_list_take(out,
                       xasprintf("made %" PRIu64 " value%s null (mode 'PERMISSIVE'); the first: %s",
                                 findings->nulled, findings->nulled == 1 ? "" : "s", findings->first_nulled));
    describe_supplies(out, findings, source);
}

void findings_release(struct findings *findings)
{
    for (size_t i = 0; i < NOTE_KINDS; i++)
        free(findings->notes[i].text);
    for (size_t i = 0; i < findings->supply_count; i++)
        free(findings->supplies[i].hint);
    free(findings->supplies);
    free(findings->first_nulled);
    *findings = (struct findings){0};
}
