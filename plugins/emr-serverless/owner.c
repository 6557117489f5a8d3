#include "emr-serverless/owner.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "core/aws/endpoint.h"

#define STREAM_MARK ":streaming:"
#define INDEX_PREFIX "flint_"

const char *owner_cluster_name(struct flintop_job *job)
{
    static char name[EMR_LONGEST_NAME + 1]; /* a process serves one cluster */
    struct flintop_response response = {0};

    if (!*name) {
        json_t *root = job->host->request(job, "GET", "/", NULL, &response) == 0
                           ? json_loadb(text_or(response.body, ""), response.length, 0, NULL)
                           : NULL;
        text_copy(name, sizeof name, text_or(json_text_at(root, "cluster_name"), UNNAMED_CLUSTER));
        json_decref(root);
    }
    return name;
}

static const char *named_index(const json_t *run)
{
    const char *mark = strstr(text_or(json_text_at(run, "name"), ""), STREAM_MARK INDEX_PREFIX);

    return text_or(json_text_at(run, "tags.index"), mark ? mark + strlen(STREAM_MARK) : NULL);
}

bool owner_is_named(const json_t *run)
{
    return named_index(run) != NULL;
}

/* A launcher that goes by the statement's text lacks the catalog and database that the statement left out. */
static bool is_for_index(const json_t *run, const char *index)
{
    const char *named = named_index(run);

    if (!named || !index)
        return true;
    bool cut = !json_text_at(run, "tags.index") && strlen(json_text_at(run, "name")) >= EMR_LONGEST_NAME;
    const char *rest = named + (text_has_prefix(named, INDEX_PREFIX) ? strlen(INDEX_PREFIX) : 0);
    char *datasource = run_conf(run, DATASOURCE_CONF);
    char *spellings[] = {xstrdup(named), xasprintf(INDEX_PREFIX "%s_%s", text_or(datasource, ""), rest),
                         xasprintf(INDEX_PREFIX "%s_default_%s", text_or(datasource, ""), rest)};
    bool same = false;

    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        same = same || strncasecmp(index, spellings[i], strlen(spellings[i]) + !cut) == 0;
        free(spellings[i]);
    }
    free(datasource);
    return same;
}

/* HOST, with :PORT unless that is the web's own. NULL if the run leaves it to its application. */
static char *address_of(const json_t *run)
{
    char *host = run_conf(run, "spark.datasource.flint.host");
    char *port = run_conf(run, "spark.datasource.flint.port");
    bool usual = !port || text_equal(port, "-1") || text_equal(port, "80") || text_equal(port, "443");
    char *address = host ? xasprintf("%s%s%s", host, usual ? "" : ":", usual ? "" : port) : NULL;

    free(port);
    free(host);
    return address;
}

bool owner_addresses_differ(const json_t *run, const json_t *other)
{
    char *one = address_of(run), *two = address_of(other);
    bool differ = one && two && strcasecmp(one, two) != 0;

    free(two);
    free(one);
    return differ;
}

static void compare_cluster(struct ownership *out, struct flintop_job *job, const json_t *run,
                            const char *ours)
{
    const char *tag = text_or(json_text_at(run, "tags.domain_ident"), UNNAMED_CLUSTER);
    char *theirs = address_of(run);

    if (theirs && strcasecmp(theirs, ours) != 0) {
        const char *name = text_equal(tag, UNNAMED_CLUSTER) ? tag : owner_cluster_name(job);
        bool other = !text_equal(name, UNNAMED_CLUSTER) && !text_equal(name, tag);
        out->owner = other ? OWNER_OTHER_CLUSTER : OWNER_OTHER_ADDRESS;
        if (other)
            snprintf(out->why, sizeof out->why,
                     "it belongs to the cluster %.100s at %.150s, and this is %.100s at %.150s", tag, theirs,
                     name, ours);
        else
            snprintf(out->why, sizeof out->why,
                     "it writes to %.150s, and flintop reads %.150s: see that these are one cluster", theirs,
                     ours);
    }
    free(theirs);
}

struct ownership owner_of_run(struct flintop_job *job, const json_t *run, const char *index)
{
    struct ownership found = {0};
    struct aws_url url = {0};

    if (aws_url_parse(&url, text_or(job->host->lookup(&job->aws, "cluster_url"), ""), NULL) == 0)
        compare_cluster(&found, job, run, url.authority);
    aws_url_clear(&url);
    if (found.owner != OWNER_OTHER_CLUSTER && !is_for_index(run, index)) {
        found.owner = OWNER_OTHER_INDEX;
        snprintf(found.why, sizeof found.why, "it belongs to the index %.300s", named_index(run));
    }
    return found;
}
