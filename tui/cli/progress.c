#include "tui/cli/progress.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/base/buffer.h"
#include "core/base/clock.h"
#include "tui/cli/output.h"

#define BAR_CELLS 24
#define REDRAW_MS 150
#define PLAIN_LINE_MS (5 * SECOND_MS)

static char *render(double fraction, const char *text)
{
    struct buffer line = {0};
    buffer_add(&line, "  ");
    if (fraction >= 0) {
        buffer_add_char(&line, '[');
        for (int cell = 0; cell < BAR_CELLS; cell++)
            buffer_add_char(&line, cell < (int)(fraction * BAR_CELLS) ? '#' : '.');
        buffer_add(&line, "] ");
    }
    buffer_add(&line, text);
    char *safe = text_printable(buffer_text(&line), false);
    buffer_free(&line);
    return safe;
}

void progress_show(struct progress_line *line, double fraction, const char *text)
{
    int64_t now_ms = clock_steady_ms();
    if (now_ms < line->due_ms)
        return;
    size_t columns = output_columns(stderr);
    bool first = line->due_ms == 0;
    line->due_ms = now_ms + (columns > 0 ? REDRAW_MS : PLAIN_LINE_MS);
    if (first)
        return;
    char *shown = render(fraction, text);
    if (columns > 0) {
        output_clip(shown, columns - 1);
        size_t width = output_width(shown);
        fprintf(stderr, "\r%s%*s", shown, (int)(line->drawn > width ? line->drawn - width : 0), "");
        line->drawn = width;
    } else {
        output_line(stderr, "%s", shown);
    }
    free(shown);
}

void progress_erase(struct progress_line *line)
{
    if (line->drawn > 0)
        fprintf(stderr, "\r%*s\r", (int)line->drawn, "");
    line->drawn = 0;
}

double progress_fraction(const struct job_progress *progress)
{
    if (progress->total == 0)
        return -1;
    return progress->done >= progress->total ? 1 : (double)progress->done / (double)progress->total;
}

char *progress_text(const struct job_progress *progress)
{
    struct buffer text = {0};
    double fraction = progress_fraction(progress);
    if (fraction >= 0)
        buffer_printf(&text, "%d%%, ", (int)(fraction * 100));
    buffer_printf(&text, "%" PRIu64 " rows", progress->rows);
    if (fraction >= 0 && fraction < 1 && progress->eta_ms >= 0)
        buffer_printf(&text, ", ETA %s", duration_text(progress->eta_ms).text);
    return buffer_take(&text);
}
