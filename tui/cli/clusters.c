#include "tui/cli/clusters.h"

#include <stdlib.h>

#include "core/base/spawn.h"
#include "core/config/identity.h"
#include "tui/cli/output.h"

static void *read_cluster(void *context)
{
    struct cluster_selection *cluster = context;
    struct invocation *call = &cluster->call;
    struct selection *selection = &cluster->selection;
    cluster->read = (call->http || http_client_new(&call->http, call->settings, &cluster->error) == 0) &&
                    selection_read_quietly(selection, call, cluster->confirmed, &cluster->error) == 0;
    const char *unmatched = cluster->read ? selection_unmatched(selection, call) : NULL;
    if (unmatched)
        text_list_take(&selection->mistakes, selection_no_match_text(selection, unmatched, ""));
    return NULL;
}

void clusters_read(struct clusters *out, const struct invocation *call, bool confirmed)
{
    size_t count = call->profiles.count, started = 1;
    pthread_t *threads = xcalloc(count, sizeof *threads);
    *out = (struct clusters){xcalloc(count, sizeof *out->items), count};
    http_start();
    for (size_t i = 0; i < count; i++) {
        struct cluster_selection *cluster = &out->items[i];
        cluster->call = *call;
        cluster->call.settings = call->profiles.items[i];
        cluster->name = call->http ? NULL : settings_cluster_name(cluster->call.settings);
        cluster->confirmed = confirmed;
    }
    while (started < count && spawn_thread(&threads[started], read_cluster, &out->items[started]) == 0)
        started++;
    bool is_somewhere = false;
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && i < started)
            pthread_join(threads[i], NULL);
        else
            read_cluster(&out->items[i]);
        is_somewhere |= out->items[i].read && !out->items[i].selection.mistakes.count;
    }
    /* A profile's own data source has to have indices, whatever the others have. */
    for (size_t i = 0; is_somewhere && i < count; i++)
        if (!out->items[i].read || out->items[i].selection.snapshot->row_count ||
            !out->items[i].call.settings->cluster.datasource)
            text_list_free(&out->items[i].selection.mistakes);
    free(threads);
}

void cluster_say(const struct cluster_selection *cluster, const char *level, const char *text)
{
    output_line(stderr, "%s: %s%s%s", level, text_or(cluster->name, ""), cluster->name ? ": " : "", text);
}

int clusters_report_errors(const struct clusters *clusters)
{
    int status = STATUS_DONE;
    for (size_t i = 0; i < clusters->count; i++) {
        const struct cluster_selection *cluster = &clusters->items[i];
        if (cluster->read)
            continue;
        struct error err = cluster->error;
        if (cluster->name)
            error_format_prefix(&err, "%s", cluster->name);
        status = output_error(&err);
    }
    return status;
}

void clusters_free(struct clusters *clusters)
{
    for (size_t i = 0; i < clusters->count; i++) {
        selection_free(&clusters->items[i].selection);
        if (clusters->items[i].name)
            http_client_free(clusters->items[i].call.http);
    }
    free(clusters->items);
}
