#include "core/supervise/notice.h"

#include <stdlib.h>

#include "core/base/clock.h"
#include "core/config/identity.h"
#include "core/model/name.h"
#include "core/model/note.h"

#define LONGEST_ERROR 600
#define SHELL_SAFE "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.:/"

#define OF(name) MEMBER(struct notice, name)
/* clang-format off */
const struct member notice_members[] = {
    OF(id), OF(receiver), OF(cluster), OF(problem), OF(severity), OF(condition), OF(cause), OF(policy), OF(what),
    OF(detail), OF(advice), OF(fix), OF(command), OF(indices), OF(index_count), OF(acked_count), OF(began_ms),
    OF(ended_ms), OF(made_ms), {0}};

static const struct {
    const char *name, *what, *advice, *command;
} kinds[] = {
    [PROBLEM_INDEX] = {.name = "index"},
    [PROBLEM_NO_GROWTH] = {"no_growth", "not growing", "Check that the source still receives data.", NULL},
    [PROBLEM_ATTEMPTS_USED] = {"attempts_used", NULL, "The policy will not try again, so somebody must look.", NULL},
    [PROBLEM_POLICY_HALTED] = {"policy_halted", NULL,
        "Look for what they share. The policy goes on once fewer are failing, or have just failed.", "check"},
    [PROBLEM_LOG_BLOCKED] = {"log_blocked", "the state log cannot be written",
        "Lift the block before you recover any index.", "check"},
    [PROBLEM_PARTLY_UNREADABLE] = {"partly_unreadable", "part of the cluster cannot be read",
        "Some indices are not being watched.", "doctor"},
    [PROBLEM_UNREADABLE] = {"unreadable", "the cluster cannot be read", "No index is being watched.", "doctor"},
    [PROBLEM_NO_HISTORY] = {"no_history", "the shared history cannot be written",
        "Notices go on, but no policy acts until it can be.", "doctor"},
    [PROBLEM_TEST] = {"test", "this is a test of flintop's notices", "Nothing is wrong.", NULL},
};
/* clang-format on */

char *problem_group(const struct problem *problem)
{
    const struct snapshot_row *row = problem->row;
    if (problem->kind != PROBLEM_INDEX)
        return xasprintf("%s%s%s", kinds[problem->kind].name, problem->policy ? "-" : "",
                         text_or(problem->policy, ""));
    return xasprintf("%s-%s", condition_name(row->verdict.condition),
                     row->cause ? row->cause->id : severity_name(problem->severity));
}

static char *take_printable(char *text)
{
    char *printable = text_printable(text, false);
    free(text);
    return printable;
}

static char *what_of(const struct problem *problem)
{
    const struct snapshot_row *row = problem->row;
    if (problem->kind == PROBLEM_ATTEMPTS_USED)
        return xasprintf("still failing, and policy %s has used its attempts", problem->policy);
    if (problem->kind == PROBLEM_POLICY_HALTED)
        return xasprintf("policy %s has stopped, because too many indices fail together", problem->policy);
    if (problem->kind != PROBLEM_INDEX)
        return xstrdup(kinds[problem->kind].what);
    const char *condition = condition_name(row->verdict.condition);
    return row->cause ? xasprintf("%s (%s)", condition, row->cause->label) : xstrdup(condition);
}

static char *explain_row(const struct problem *problem, bool one_of_many, int64_t now_ms)
{
    const struct snapshot_row *row = problem->row;
    struct buffer text = {0};
    char *explanation = row_explain(&row->index, &row->verdict, now_ms - row->index.clock_offset_ms);
    if (one_of_many)
        buffer_printf(&text, "For example, %s: ", row->index.name);
    buffer_add(&text, problem->kind == PROBLEM_NO_GROWTH ? note_text(NOTE_NO_GROWTH) : explanation);
    if (row->notes & 1U << NOTE_RELAPSED)
        buffer_printf(&text, " %s", note_text(NOTE_RELAPSED));
    if (row->cause && row->index.entry && row->index.entry->error) {
        char error[LONGEST_ERROR];
        text_copy(error, sizeof error, row->index.entry->error);
        buffer_printf(&text, " Error: %s", error);
    }
    free(explanation);
    return buffer_take(&text);
}

/* People paste the command into a shell. */
static void add_word(struct buffer *command, const char *word)
{
    bool quoted = word[strspn(word, SHELL_SAFE)] != '\0';
    buffer_add(command, quoted ? " '" : " ");
    for (; *word; word++) {
        if (*word == '\'')
            buffer_add(command, "'\\'");
        buffer_add_char(command, *word);
    }
    buffer_add(command, quoted ? "'" : "");
}

static void add_row_command(struct buffer *command, const struct notice *notice,
                            const struct problem *problem)
{
    const struct snapshot_row *row = problem->row;
    const char *fix = row->verdict.fix, *name = row->index.name;
    if (text_equal(fix, "doctor")) {
        add_word(command, fix);
        return;
    }
    bool helps = problem->kind == PROBLEM_INDEX && fix && !fix_obstacle(&row->index, fix) &&
                 (!row->cause || row->cause->outlook < OUTLOOK_FUTILE);
    /* A name from a damaged entry could be taken for a flag or a glob. */
    if (notice->index_count == 1 && name_is_exact(name) && !strpbrk(name, "*?[")) {
        add_word(command, helps ? fix : "describe");
        add_word(command, name);
        return;
    }
    char *filter = problem->kind == PROBLEM_NO_GROWTH
                       ? xasprintf("note:%s", note_name(NOTE_NO_GROWTH))
                       : xasprintf("condition:%s%s%s", notice->condition, notice->cause ? " cause:" : "",
                                   text_or(notice->cause, ""));
    add_word(command, helps ? fix : "list");
    add_word(command, "--filter");
    add_word(command, filter);
    free(filter);
}

static char *command_of(const struct notice *notice, const struct problem *problem,
                        const struct settings *settings)
{
    if (!problem->row && !kinds[problem->kind].command)
        return NULL;
    struct buffer command = {0};
    buffer_add(&command, "flintop");
    if (settings->profile) {
        add_word(&command, "--profile");
        add_word(&command, settings->profile);
    }
    if (settings->cluster.datasource && notice->index_count > 1) {
        add_word(&command, "--datasource");
        add_word(&command, settings->cluster.datasource);
    }
    if (problem->row)
        add_row_command(&command, notice, problem);
    else
        add_word(&command, kinds[problem->kind].command);
    return take_printable(buffer_take(&command));
}

static char *advice_of(const struct problem *problem)
{
    const struct snapshot_row *row = problem->row;
    if (problem->kind != PROBLEM_INDEX)
        return xstrdup(kinds[problem->kind].advice);
    const char *obstacle = fix_obstacle(&row->index, row->verdict.fix);
    if (obstacle)
        return take_printable(xasprintf("%s%sIt cannot be mended yet: %s.",
                                        row->cause ? row->cause->first : "", row->cause ? " " : "",
                                        obstacle));
    return row->cause ? text_printable(row->cause->first, false) : NULL;
}

void notice_describe(struct notice *notice, const struct problem *problem, const struct settings *settings,
                     int64_t now_ms)
{
    const struct snapshot_row *row = problem->row;
    notice->cluster = text_printable(settings_cluster_name(settings), false);
    notice->problem = xstrdup(kinds[problem->kind].name);
    notice->severity = xstrdup(severity_name(problem->severity));
    notice->policy = xstrdup(problem->policy);
    notice->what = take_printable(what_of(problem));
    notice->advice = advice_of(problem);
    notice->made_ms = now_ms;
    if (row) {
        notice->condition = xstrdup(condition_name(row->verdict.condition));
        notice->cause = row->cause ? xstrdup(row->cause->id) : NULL;
        notice->fix = xstrdup(row->verdict.fix);
        notice->detail = take_printable(explain_row(problem, notice->index_count > 1, now_ms));
    } else if (problem->detail) {
        notice->detail = text_printable(problem->detail, false);
    }
    notice->command = command_of(notice, problem, settings);
}

void notice_add_index(struct notice *notice, const char *index)
{
    char *name = text_printable(index, false);
    bool known = text_list_has(&notice->indices, name);
    notice->index_count += !known;
    if (!known && notice->indices.count < NOTICE_NAMES)
        text_list_add(&notice->indices, name);
    free(name);
}

void notice_remove_index(struct notice *notice, const char *index)
{
    if (notice->index_count <= 1)
        return;
    char *name = text_printable(index, false);
    struct text_list rest = {0};
    for (size_t i = 0; i < notice->indices.count; i++)
        if (!text_equal(notice->indices.items[i], name))
            text_list_add(&rest, notice->indices.items[i]);
    text_list_free(&notice->indices);
    notice->indices = rest;
    notice->index_count--;
    free(name);
}

char *notice_summary(const struct notice *notice)
{
    struct buffer text = {0};
    buffer_printf(&text, "%s: ", text_or(notice->cluster, ""));
    if (notice->ended_ms)
        buffer_printf(&text, "%s after %s: ", notice->acked_count ? "acked" : "resolved",
                      duration_text(notice->ended_ms - notice->began_ms).text);
    if (notice->index_count == 1 && notice->indices.count)
        buffer_printf(&text, "%s: ", notice->indices.items[0]);
    else if (notice->index_count)
        buffer_printf(&text, "%lld indices: ", (long long)notice->index_count);
    buffer_add(&text, text_or(notice->what, ""));
    return buffer_take(&text);
}

char *notice_details(const struct notice *notice)
{
    struct text_list lines = {0};
    if (notice->ended_ms && notice->acked_count)
        text_list_take(&lines, xasprintf("Acked, and not mended: %lld of %lld.",
                                         (long long)notice->acked_count, (long long)notice->index_count));
    if (notice->ended_ms)
        text_list_take(&lines, xasprintf("It lasted from %s to %s.", timestamp_text(notice->began_ms).text,
                                         timestamp_text(notice->ended_ms).text));
    if (!notice->ended_ms && notice->detail)
        text_list_add(&lines, notice->detail);
    if (!notice->ended_ms && notice->advice)
        text_list_add(&lines, notice->advice);
    if (!notice->ended_ms && notice->command)
        text_list_take(&lines, xasprintf("Run: %s", notice->command));
    if (notice->index_count > 1) {
        char *names = text_list_join(&notice->indices, ", ");
        long long more = notice->index_count - (long long)notice->indices.count;
        text_list_take(&lines, more > 0 ? xasprintf("Indices: %s and %lld more", names, more)
                                        : xasprintf("Indices: %s", names));
        free(names);
    }
    char *text = text_list_join(&lines, "\n");
    text_list_free(&lines);
    return text;
}

void notice_clear(struct notice *notice)
{
    struct_clear(notice, notice_members);
}
