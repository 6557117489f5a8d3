#include "core/run/audit.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/files.h"

static char *audit_path(const struct settings *settings)
{
    return xasprintf("%s/" AUDIT_FILE, settings->state_dir);
}

static json_t *line_new(const struct audit_subject *subject, const char *event)
{
    int64_t now_ms = clock_now_ms();
    json_t *line = json_object();
    json_set_int(line, "format", AUDIT_FORMAT);
    json_set_text(line, "time", timestamp_text(now_ms).text);
    json_set_int(line, "time_ms", now_ms);
    json_set_text(line, "event", event);
    json_set_text(line, "by", subject->by);
    json_set_text(line, "cluster", subject->settings->cluster.url);
    json_set_text(line, "profile", subject->settings->profile);
    json_set_text(line, "run", subject->run);
    json_set_int(line, "item", (int64_t)subject->item);
    json_set_text(line, "operation", subject->plan->operation->name);
    json_set_text(line, "index", subject->plan->index);
    json_set_text(line, "datasource", subject->plan->datasource);
    return line;
}

/* Takes `line`. It is written as ASCII, so that reading the audit log on a terminal is safe. */
MUST_CHECK static int append(const struct settings *settings, json_t *line, bool durable, struct error *err)
{
    char *path = audit_path(settings);
    char *text = json_dumps(line, JSON_COMPACT | JSON_ENSURE_ASCII);
    int rc = text ? file_append_line(path, text, durable, err)
                  : error_set(err, ERROR_FAILED, "cannot encode a line for %s", path);
    free(text);
    free(path);
    json_decref(line);
    return rc;
}

int audit_intent(const struct audit_subject *subject, struct error *err)
{
    json_t *line = line_new(subject, "intent");
    char *plan = plan_print(subject->plan);
    json_set_bool(line, "forced", subject->plan->forced);
    json_set_text(line, "plan", plan);
    free(plan);
    return append(subject->settings, line, true, err);
}

int audit_outcome(const struct audit_subject *subject, const struct outcome *outcome, struct error *err)
{
    json_t *line = line_new(subject, "outcome");
    json_set_text(line, "result", result_name(outcome->result));
    json_set_text(line, "message", outcome->message);
    return append(subject->settings, line, false, err);
}

int audit_sync(const struct settings *settings, struct error *err)
{
    char *path = audit_path(settings);
    int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    int rc = fd >= 0 && fdatasync(fd) < 0 ? error_errno(err, "cannot write %s", path) : 0;
    if (fd >= 0)
        close(fd);
    free(path);
    return rc;
}
