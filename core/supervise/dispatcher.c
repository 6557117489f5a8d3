#include "core/supervise/dispatcher.h"

#include <stdlib.h>
#include <sys/eventfd.h>

#include "core/base/clock.h"
#include "core/base/spawn.h"

#define LONGEST_PAUSE_MS MINUTE_MS
#define MOST_WAITING 500
#define FINISH_WITHIN_MS (2 * SECOND_MS)

struct delivery {
    const struct receiver *receiver;
    struct notice_counters *counters;
    const struct dispatcher *dispatcher;
    int64_t due_ms, repeat_due_ms, pause_ms, complained_ms; /* on the steady clock */

    bool under_way;
    pthread_t thread;
    struct notice notice; /* a copy; empty for a repetition */
    json_t *body;
    atomic_bool ended; /* then the thread has set these two */
    int rc;
    struct error err;
};

struct dispatcher {
    struct dispatcher_setup setup;
    struct delivery *deliveries;
    atomic_bool cancelled;
};

struct dispatcher *dispatcher_new(struct dispatcher_setup setup)
{
    struct dispatcher *dispatcher = xcalloc(1, sizeof *dispatcher);
    dispatcher->setup = setup;
    dispatcher->deliveries = xcalloc(setup.receivers->count + 1, sizeof *dispatcher->deliveries);
    for (size_t i = 0; i < setup.receivers->count; i++) {
        dispatcher->deliveries[i].receiver = &setup.receivers->items[i];
        dispatcher->deliveries[i].counters = &setup.counters[i];
        dispatcher->deliveries[i].dispatcher = dispatcher;
    }
    return dispatcher;
}

void dispatcher_free(struct dispatcher *dispatcher)
{
    if (dispatcher)
        free(dispatcher->deliveries);
    free(dispatcher);
}

static void tell(const struct delivery *delivery, const char *verb, const struct notice *notice)
{
    char *summary = notice_summary(notice);
    serve_log(delivery->dispatcher->setup.log, "%s %s: %s", verb, delivery->receiver->section.name, summary);
    free(summary);
}

static bool is_for(const struct notice *notice, const struct delivery *delivery)
{
    return text_equal(notice->receiver, delivery->receiver->section.name);
}

static void settle_notice(const struct delivery *delivery, struct outbox outbox)
{
    for (size_t i = 0; i < outbox.incidents->outbox_count; i++) {
        struct notice *notice = &outbox.incidents->outbox[i];
        if (!is_for(notice, delivery) || !text_equal(notice->id, delivery->notice.id) ||
            notice->made_ms != delivery->notice.made_ms || notice->ended_ms != delivery->notice.ended_ms)
            continue;
        notice->tries++;
        if (delivery->rc == 0) {
            incidents_remove_notice(outbox.incidents, i);
            *outbox.changed = true;
        }
        return;
    }
}

static void back_off(struct delivery *delivery)
{
    int64_t now_ms = clock_steady_ms();
    if (!delivery->pause_ms || now_ms - delivery->complained_ms > 10 * LONGEST_PAUSE_MS) {
        serve_log(delivery->dispatcher->setup.log, "cannot notify %s, and will try again: %s",
                  delivery->receiver->section.name, delivery->err.message);
        delivery->complained_ms = now_ms;
    }
    delivery->pause_ms = delivery->pause_ms ? 2 * delivery->pause_ms : SECOND_MS;
    if (delivery->pause_ms > LONGEST_PAUSE_MS)
        delivery->pause_ms = LONGEST_PAUSE_MS;
    delivery->due_ms = now_ms + delivery->pause_ms;
    delivery->counters->failed++;
}

static void conclude(struct delivery *delivery, const struct outbox *outboxes, size_t count)
{
    for (size_t i = 0; delivery->notice.id && i < count; i++)
        settle_notice(delivery, outboxes[i]);
    if (delivery->rc < 0)
        back_off(delivery);
    else
        delivery->pause_ms = 0;
    if (delivery->rc == 0 && delivery->notice.id) {
        tell(delivery, delivery->dispatcher->setup.dry_run ? "would notify" : "notified", &delivery->notice);
        delivery->counters->delivered += !delivery->dispatcher->setup.dry_run;
    }
    notice_clear(&delivery->notice);
    json_decref(delivery->body);
    delivery->under_way = false;
}

/* Drops what is too old or too much to be of use, and counts the rest. */
static size_t weed(const struct delivery *delivery, struct outbox outbox, int64_t now_ms)
{
    size_t waiting = 0;
    for (size_t i = outbox.incidents->outbox_count; i-- > 0;) {
        const struct notice *notice = &outbox.incidents->outbox[i];
        if (!is_for(notice, delivery))
            continue;
        if (waiting < MOST_WAITING && now_ms - notice->made_ms < NOTICE_LIFE_MS) {
            waiting++;
            continue;
        }
        tell(delivery, "gave up notifying", notice);
        incidents_remove_notice(outbox.incidents, i);
        delivery->counters->dropped++;
        *outbox.changed = true;
    }
    return waiting;
}

static bool has_earlier(const struct incidents *incidents, size_t end, const struct notice *notice)
{
    for (size_t i = 0; i < end; i++)
        if (text_equal(incidents->outbox[i].id, notice->id) &&
            text_equal(incidents->outbox[i].receiver, notice->receiver))
            return true;
    return false;
}

/* The least tried, so that one that is always refused holds up only its own incident's end. */
static const struct notice *next_notice(const struct delivery *delivery, const struct outbox *outboxes,
                                        size_t count)
{
    const struct notice *next = NULL;
    for (const struct outbox *outbox = outboxes; outbox < outboxes + count; outbox++) {
        for (size_t i = 0; !outbox->held && i < outbox->incidents->outbox_count; i++) {
            const struct notice *notice = &outbox->incidents->outbox[i];
            if (is_for(notice, delivery) && (!next || notice->tries < next->tries) &&
                !has_earlier(outbox->incidents, i, notice))
                next = notice;
        }
    }
    return next;
}

/* All that is open, if it is time to repeat it; or NULL. */
static json_t *repetition(struct delivery *delivery, const struct outbox *outboxes, size_t count,
                          int64_t now_ms)
{
    const struct notice_format *format = delivery->receiver->format;
    if (!format->repeat_ms || clock_steady_ms() < delivery->repeat_due_ms)
        return NULL;
    delivery->repeat_due_ms = clock_steady_ms() + format->repeat_ms;
    json_t *all = json_array();
    for (const struct outbox *outbox = outboxes; outbox < outboxes + count; outbox++) {
        for (size_t i = 0; !outbox->held && i < outbox->incidents->open_count; i++) {
            const struct notice *notice = &outbox->incidents->open[i].notice;
            json_t *one = is_for(notice, delivery) ? format->write(notice, now_ms) : NULL;
            json_array_extend(all, one);
            json_decref(one);
        }
    }
    if (json_array_size(all))
        return all;
    json_decref(all);
    return NULL;
}

static void *deliver(void *context)
{
    struct delivery *delivery = context;
    const struct dispatcher *dispatcher = delivery->dispatcher;
    delivery->rc = dispatcher->setup.dry_run ? 0
                                             : receiver_deliver(delivery->receiver, delivery->body,
                                                                &dispatcher->cancelled, &delivery->err);
    delivery->ended = true;
    eventfd_write(dispatcher->setup.wake_fd, 1); /* it fails only when it is readable already */
    return NULL;
}

static void begin(struct delivery *delivery, const struct outbox *outboxes, size_t count, int64_t now_ms)
{
    const struct notice *notice = next_notice(delivery, outboxes, count);
    delivery->body = notice ? delivery->receiver->format->write(notice, now_ms)
                            : repetition(delivery, outboxes, count, now_ms);
    if (!delivery->body)
        return;
    if (notice)
        struct_copy(&delivery->notice, notice_members, notice);
    delivery->ended = false;
    int failure = spawn_thread(&delivery->thread, deliver, delivery);
    delivery->under_way = !failure;
    if (failure) {
        delivery->rc =
            error_set(&delivery->err, ERROR_FAILED, "cannot start a thread: %s", strerror(failure));
        conclude(delivery, outboxes, count);
    }
}

void dispatcher_work(struct dispatcher *dispatcher, const struct outbox *outboxes, size_t count,
                     int64_t now_ms)
{
    for (size_t i = 0; i < dispatcher->setup.receivers->count; i++) {
        struct delivery *delivery = &dispatcher->deliveries[i];
        if (delivery->under_way && delivery->ended) {
            pthread_join(delivery->thread, NULL);
            conclude(delivery, outboxes, count);
        }
        size_t waiting = 0;
        for (size_t j = 0; j < count; j++)
            waiting += outboxes[j].held ? 0 : weed(delivery, outboxes[j], now_ms);
        delivery->counters->waiting = waiting;
        if (!delivery->under_way && clock_steady_ms() >= delivery->due_ms)
            begin(delivery, outboxes, count, now_ms);
    }
}

void dispatcher_finish(struct dispatcher *dispatcher, const struct outbox *outboxes, size_t count)
{
    int64_t deadline_ms = clock_steady_ms() + FINISH_WITHIN_MS;
    struct delivery *end = dispatcher->deliveries + dispatcher->setup.receivers->count;
    for (struct delivery *delivery = dispatcher->deliveries; delivery < end; delivery++)
        while (delivery->under_way && !delivery->ended && clock_steady_ms() < deadline_ms)
            clock_sleep_ms(10);
    dispatcher->cancelled = true;
    for (struct delivery *delivery = dispatcher->deliveries; delivery < end; delivery++) {
        if (delivery->under_way) {
            pthread_join(delivery->thread, NULL);
            conclude(delivery, outboxes, count);
        }
    }
}
