/* flintop metrics */
#include <stdlib.h>

#include "core/base/clock.h"
#include "core/config/identity.h"
#include "core/inspect/metrics.h"
#include "tui/cli/clusters.h"
#include "tui/cli/output.h"

static void print_sample(json_t *sample, void *array)
{
    output_array_add(array, sample);
}

int metrics_command(const struct invocation *call)
{
    struct output_array array = {0};
    struct metrics metrics = {.take_json = call->flags[FLAG_JSON] ? print_sample : NULL, .context = &array};
    struct clusters clusters;
    clusters_read(&clusters, call, false);
    struct cluster_reading *readings = xcalloc(clusters.count, sizeof *readings);
    for (size_t i = 0; i < clusters.count; i++) {
        const struct cluster_selection *cluster = &clusters.items[i];
        readings[i] = (struct cluster_reading){settings_cluster_name(cluster->call.settings), cluster->read,
                                               cluster->selection.snapshot, clock_now_ms()};
        for (size_t j = 0; j < cluster->selection.mistakes.count; j++)
            cluster_say(cluster, "warning", cluster->selection.mistakes.items[j]);
    }
    metrics_add_readings(&metrics, readings, clusters.count, clock_now_ms());
    if (metrics.take_json)
        output_array_end(&array);
    fputs(buffer_text(&metrics.text), stdout);
    int status = clusters_report_errors(&clusters);
    buffer_free(&metrics.text);
    free(readings);
    clusters_free(&clusters);
    return status;
}
