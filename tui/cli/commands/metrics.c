/* flintop metrics */
#include "core/inspect/metrics.h"
#include "core/base/clock.h"
#include "core/config/identity.h"
#include "tui/cli/output.h"
#include "tui/cli/selection.h"

static void print_sample(json_t *sample, void *array)
{
    output_array_add(array, sample);
}

int metrics_command(const struct invocation *call)
{
    struct output_array array = {0};
    struct metrics metrics = {.take_json = call->flags[FLAG_JSON] ? print_sample : NULL, .context = &array};
    struct selection selection;
    struct error err;
    bool up = selection_read(&selection, call, &err) == 0;
    const struct cluster_reading reading = {settings_cluster_name(call->settings), up, selection.snapshot,
                                            clock_now_ms()};
    metrics_add_readings(&metrics, &reading, 1, clock_now_ms());
    if (metrics.take_json)
        output_array_end(&array);
    fputs(buffer_text(&metrics.text), stdout);
    buffer_free(&metrics.text);
    selection_free(&selection);
    return up ? STATUS_DONE : output_error(&err);
}
