#include "lib/refresh/ledger.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/base/heap.h"

/* Other plugins may keep their own keys in the same store. */
#define KEY_PREFIX "files:"
/* A value is: version, state, then stamp, offset, line, digest, rows and documents in hexadecimal. Version 2
 * adds the rejected rows, and is written only where there are some. */

static struct ledger_entry parse(const char *value)
{
    const struct ledger_entry foreign = {.state = LEDGER_FOREIGN};
    if ((value[0] != '1' && value[0] != '2') || value[1] != ' ')
        return foreign;
    bool has_rejected = value[0] == '2';
    value += 2;
    if (*value != LEDGER_DONE && *value != LEDGER_OPEN && *value != LEDGER_SUSPECT)
        return foreign;
    struct ledger_entry entry = {.state = (enum ledger_state)value[0]};
    uint64_t *fields[] = {&entry.stamp, &entry.position.offset, &entry.position.line, &entry.position.digest,
                          &entry.rows,  &entry.documents,       &entry.rejected};
    value++;
    for (size_t i = 0; i < LENGTH_OF(fields) - !has_rejected; i++) {
        if (*value++ != ' ' || hex_digit_value(*value) < 0)
            return foreign;
        for (int digit = 0; (digit = hex_digit_value(*value)) >= 0; value++)
            *fields[i] = *fields[i] << 4 | (uint64_t)digit;
    }
    return *value ? foreign : entry;
}

struct ledger_entry ledger_get(struct flintop_job *job, const char *uri)
{
    char *key = heap_format(KEY_PREFIX "%s", uri);
    const char *value = job->host->checkpoint_get(job, key);
    free(key);
    return value ? parse(value) : (struct ledger_entry){.state = LEDGER_ABSENT};
}

void ledger_enter(struct flintop_job *job, const char *uri, const struct ledger_entry *entry)
{
    char *key = heap_format(KEY_PREFIX "%s", uri), value[128], rejected[20] = "";
    if (entry->rejected)
        (void)snprintf(rejected, sizeof rejected, " %" PRIx64, entry->rejected);
    (void)snprintf(value, sizeof value,
                   "%c %c %" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx64 "%s",
                   entry->rejected ? '2' : '1', (char)entry->state, entry->stamp, entry->position.offset,
                   entry->position.line, entry->position.digest, entry->rows, entry->documents, rejected);
    job->host->checkpoint_put(job, key, entry->state == LEDGER_ABSENT ? NULL : value);
    free(key);
}

struct relay {
    void (*visit)(void *context, const char *uri, const struct ledger_entry *entry);
    void *context;
};

static void relay_entry(const char *key, const char *value, void *context)
{
    const struct relay *relay = context;
    if (strncmp(key, KEY_PREFIX, strlen(KEY_PREFIX)) != 0)
        return;
    struct ledger_entry entry = parse(value);
    relay->visit(relay->context, key + strlen(KEY_PREFIX), &entry);
}

void ledger_each(struct flintop_job *job,
                 void (*visit)(void *context, const char *uri, const struct ledger_entry *entry),
                 void *context)
{
    job->host->checkpoint_each(job, relay_entry, &(struct relay){visit, context});
}
