#include "lib/refresh/file_record.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/base/text.h"

/* Other plugins may keep their own keys in the same store. */
#define KEY_PREFIX "files:"
/* A value is: version, state, then stamp, offset, line, digest, rows and documents in hexadecimal. Version 2
 * adds the rejected rows, and is written only where there are some. */

static struct file_record parse(const char *value)
{
    const struct file_record too_new = {.state = RECORD_TOO_NEW};
    if ((value[0] != '1' && value[0] != '2') || value[1] != ' ')
        return too_new;
    bool has_rejected = value[0] == '2';
    value += 2;
    if (*value != RECORD_DONE && *value != RECORD_OPEN && *value != RECORD_SUSPECT)
        return too_new;
    struct file_record record = {.state = (enum record_state)value[0]};
    uint64_t *fields[] = {
        &record.stamp, &record.position.offset, &record.position.line, &record.position.digest,
        &record.rows,  &record.documents,       &record.rejected};
    value++;
    for (size_t i = 0; i < COUNT_OF(fields) - !has_rejected; i++) {
        if (*value++ != ' ' || hex_digit_value(*value) < 0)
            return too_new;
        for (int digit = 0; (digit = hex_digit_value(*value)) >= 0; value++)
            *fields[i] = *fields[i] << 4 | (uint64_t)digit;
    }
    return *value ? too_new : record;
}

struct file_record file_record_get(struct flintop_job *job, const char *uri)
{
    char *key = xasprintf(KEY_PREFIX "%s", uri);
    const char *value = job->host->checkpoint_get(job, key);
    free(key);
    return value ? parse(value) : (struct file_record){.state = RECORD_ABSENT};
}

void file_record_put(struct flintop_job *job, const char *uri, const struct file_record *record)
{
    char *key = xasprintf(KEY_PREFIX "%s", uri);
    struct buffer value = {0};
    buffer_printf(&value, "%c %c %" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx64,
                  record->rejected ? '2' : '1', (char)record->state, record->stamp, record->position.offset,
                  record->position.line, record->position.digest, record->rows, record->documents);
    if (record->rejected)
        buffer_printf(&value, " %" PRIx64, record->rejected);
    job->host->checkpoint_put(job, key, record->state == RECORD_ABSENT ? NULL : value.data);
    buffer_free(&value);
    free(key);
}

struct relay {
    void (*visit)(void *context, const char *uri, const struct file_record *record);
    void *context;
};

static void relay_record(const char *key, const char *value, void *context)
{
    const struct relay *relay = context;
    if (!text_has_prefix(key, KEY_PREFIX))
        return;
    struct file_record record = parse(value);
    relay->visit(relay->context, key + strlen(KEY_PREFIX), &record);
}

void file_record_each(struct flintop_job *job,
                      void (*visit)(void *context, const char *uri, const struct file_record *record),
                      void *context)
{
    job->host->checkpoint_each(job, relay_record, &(struct relay){visit, context});
}
