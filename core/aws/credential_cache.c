#include "core/aws/credential_cache.h"

#include <pthread.h>
#include <stdlib.h>

#include "core/aws/chain.h"
#include "core/base/clock.h"

#define RENEW_BEFORE_MS (15 * MINUTE_MS)
#define URGENT_MS MINUTE_MS
#define SEARCH_GAP_MS (2 * SECOND_MS)
/* A lasting refusal must not run a command at every poll. */
#define REFUSAL_GAP_MS (30 * SECOND_MS)

struct credential_cache {
    struct aws_client *client;
    const struct aws_options *options;
    pthread_mutex_t searching; /* taken first, and held for a whole search */
    int64_t rest_until_ms;     /* on the steady clock, as is the next */
    int64_t ignore_refusals_until_ms;
    pthread_mutex_t lock; /* for the rest, which change only while both are held */
    struct aws_credentials held;
    int64_t renew_at_ms;  /* on the wall clock, which goes on while the machine sleeps */
    struct error failure; /* of the last search */
};

/* A source may give the same short-lived credentials again, so it is asked each time half of their life is
 * gone. */
int64_t credential_cache_keep_ms(int64_t left_ms)
{
    if (left_ms <= URGENT_MS)
        return 0;
    return left_ms > 2 * RENEW_BEFORE_MS ? left_ms - RENEW_BEFORE_MS : left_ms / 2;
}

static void schedule(struct credential_cache *cache)
{
    int64_t now_ms = clock_now_ms();
    int64_t expires_ms = cache->held.expires_ms;
    cache->renew_at_ms = expires_ms ? now_ms + credential_cache_keep_ms(expires_ms - now_ms) : INT64_MAX;
}

struct credential_cache *credential_cache_new(struct aws_client *client, const struct aws_options *options)
{
    struct credential_cache *cache = xcalloc(1, sizeof *cache);
    cache->client = client;
    cache->options = options;
    pthread_mutex_init(&cache->searching, NULL);
    pthread_mutex_init(&cache->lock, NULL);
    if (options->process_output && aws_credentials_parse(&cache->held, options->process_output, NULL) == 0)
        schedule(cache);
    return cache;
}

void credential_cache_free(struct credential_cache *cache)
{
    if (!cache)
        return;
    pthread_mutex_destroy(&cache->searching);
    pthread_mutex_destroy(&cache->lock);
    aws_credentials_clear(&cache->held);
    free(cache);
}

static bool is_usable(const struct aws_credentials *credentials)
{
    return credentials->key_id && (!credentials->expires_ms || credentials->expires_ms > clock_now_ms());
}

static bool is_due(const struct credential_cache *cache)
{
    return !is_usable(&cache->held) || clock_now_ms() >= cache->renew_at_ms;
}

static void report_expiry(struct error *err, const struct aws_credentials *found)
{
    if (found->fixed)
        error_set(err, ERROR_FAILED,
                  "the AWS credentials in the environment expired at %s, says AWS_CREDENTIAL_EXPIRATION: "
                  "export new ones, or set cluster.credential_process, which renews them",
                  timestamp_text(found->expires_ms).text);
    else
        error_set(err, ERROR_UNREACHABLE, "%s gives credentials that expired at %s", found->source,
                  timestamp_text(found->expires_ms).text);
}

/* Credentials that are about to expire stay in use for as long as no newer ones can be had. */
static void search(struct credential_cache *cache)
{
    struct aws_credentials found = {0};
    struct error why = {0};
    if (aws_chain_find(&found, cache->client, cache->options, &why) < 0) {
        /* What fails now may work later, above all if it has before, so a running job should wait rather than
         * end. Nor may a missing token file pass for proof that what a request asked for is absent. */
        bool never_worked = why.kind == ERROR_USAGE && !cache->held.key_id;
        if (!never_worked && why.kind != ERROR_FORBIDDEN && why.kind != ERROR_CANCELLED)
            why.kind = ERROR_UNREACHABLE;
    } else if (!is_usable(&found)) {
        report_expiry(&why, &found);
    }
    pthread_mutex_lock(&cache->lock);
    cache->failure = why;
    if (why.kind == ERROR_NONE) {
        aws_credentials_clear(&cache->held);
        cache->held = aws_credentials_copy(&found);
    }
    schedule(cache);
    pthread_mutex_unlock(&cache->lock);
    cache->rest_until_ms = clock_steady_ms() + SEARCH_GAP_MS;
    aws_credentials_clear(&found);
}

static void search_if_due(struct credential_cache *cache)
{
    pthread_mutex_lock(&cache->lock);
    bool due = is_due(cache);
    bool usable = is_usable(&cache->held);
    pthread_mutex_unlock(&cache->lock);
    /* While one thread renews, the others go on with what there is. */
    if (!due ||
        (usable ? pthread_mutex_trylock(&cache->searching) : pthread_mutex_lock(&cache->searching)) != 0)
        return;
    bool just_expired = cache->failure.kind == ERROR_NONE && !is_usable(&cache->held);
    if (is_due(cache) && (just_expired || clock_steady_ms() >= cache->rest_until_ms))
        search(cache);
    pthread_mutex_unlock(&cache->searching);
}

int credential_cache_get(struct aws_credentials *out, struct credential_cache *cache, struct error *err)
{
    search_if_due(cache);
    pthread_mutex_lock(&cache->lock);
    int rc = 0;
    if (is_usable(&cache->held) || cache->failure.kind == ERROR_NONE)
        *out = aws_credentials_copy(&cache->held);
    else
        rc = error_copy(err, &cache->failure);
    pthread_mutex_unlock(&cache->lock);
    return rc;
}

void credential_cache_renew(struct credential_cache *cache)
{
    pthread_mutex_lock(&cache->searching);
    if (clock_steady_ms() >= cache->ignore_refusals_until_ms) {
        search(cache);
        cache->ignore_refusals_until_ms = clock_steady_ms() + REFUSAL_GAP_MS;
    }
    pthread_mutex_unlock(&cache->searching);
}
