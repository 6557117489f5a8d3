#include "core/freshness/meter.h"

#include <stdlib.h>

#define NAMES_PER_REQUEST 1000
#define READ_SIZE ((size_t)64 * 1024)
#define LONGEST_LINE ((size_t)1024 * 1024)

struct meter meter_open(const struct settings *settings, int64_t timeout_ms, const atomic_bool *cancelled)
{
    struct aws_options options = settings_aws(settings);
    options.read_only = true;
    options.timeout_ms = timeout_ms;
    options.cancelled = cancelled;
    return (struct meter){
        .settings = settings, .storage = storage_new(&options), .aws = aws_client_new(&options)};
}

void meter_close(struct meter *meter)
{
    storage_free(meter->storage);
    aws_client_free(meter->aws);
}

int meter_check_listed(const struct meter *meter, const char *what, const char *location, struct error *err)
{
    struct text_list prefixes = {0};
    value_split_locations(&prefixes, meter->settings->lag.locations);
    bool listed = false;
    for (size_t i = 0; i < prefixes.count && !listed; i++)
        listed = storage_contains(prefixes.items[i], location);
    text_list_free(&prefixes);
    return listed ? 0 : error_set(err, ERROR_REFUSED, "%s, %s, is not under lag.locations", what, location);
}

struct counted_listing {
    const struct storage_listing *listing;
    int64_t names;
};

MUST_CHECK static int count_and_visit(void *context, const struct storage_entry *entry, struct error *err)
{
    struct counted_listing *counted = context;
    counted->names++;
    return counted->listing->visit(counted->listing->context, entry, err);
}

int meter_list(struct meter *meter, const struct storage_listing *listing, struct error *err)
{
    struct counted_listing counted = {listing, 0};
    struct storage_listing counting = *listing;
    counting.visit = count_and_visit;
    counting.context = &counted;
    int rc = storage_list(meter->storage, &counting, err);
    meter->requests += 1 + counted.names / NAMES_PER_REQUEST;
    return rc;
}

struct lines {
    struct buffer held; /* what has been read and not yet visited */
    size_t number;
    line_visitor *visit;
    void *context;
};

MUST_CHECK static int visit_whole_lines(struct lines *lines, struct error *err)
{
    char *line = lines->held.data, *end = line + lines->held.length;
    for (char *stop = NULL; (stop = memchr(line, '\n', (size_t)(end - line))); line = stop + 1) {
        if (memchr(line, '\0', (size_t)(stop - line)))
            return error_set(err, ERROR_MALFORMED, "it is not text");
        *stop = '\0';
        if (stop > line && stop[-1] == '\r')
            stop[-1] = '\0';
        if (lines->visit(lines->context, ++lines->number, line, err) < 0)
            return -1;
    }
    memmove(lines->held.data, line, (size_t)(end - line));
    buffer_set_length(&lines->held, (size_t)(end - line));
    if (lines->held.length > LONGEST_LINE)
        return error_set(err, ERROR_MALFORMED, "line %zu is longer than a megabyte", lines->number + 1);
    return 0;
}

int meter_read_lines(struct meter *meter, const char *uri, line_visitor *visit, void *context,
                     struct error *err)
{
    struct storage_reader *reader = NULL;
    meter->requests++;
    if (storage_open(&reader, meter->storage, uri, (struct storage_range){0}, err) < 0)
        return -1;
    struct lines lines = {.visit = visit, .context = context};
    int rc = 0;
    for (ssize_t got = 1; got > 0 && rc == 0;) {
        got = storage_read(reader, buffer_reserve(&lines.held, READ_SIZE), READ_SIZE, err);
        if (got > 0)
            buffer_set_length(&lines.held, lines.held.length + (size_t)got);
        else if (lines.held.length || !lines.number) /* an empty file has one empty line */
            buffer_add_char(&lines.held, '\n');
        if (got < 0)
            rc = -1;
        else if (visit_whole_lines(&lines, err) < 0)
            rc = error_prefix(err, "%s", uri);
    }
    buffer_free(&lines.held);
    storage_close(reader);
    return rc;
}
