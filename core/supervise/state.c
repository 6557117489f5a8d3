#include "core/supervise/state.h"

#include <stdlib.h>

#include "core/base/encoding.h"
#include "core/base/files.h"
#include "core/base/quote.h"

#define LARGEST_FILE (64 << 20)

void supervisor_state_clear(struct supervisor_state *state)
{
    outages_free(&state->outages);
    incidents_free(&state->incidents);
    struct_clear(&state->budgets, budgets_members);
    text_list_free(&state->quiet);
    free(state->txn);
    *state = (struct supervisor_state){0};
}

/* Takes `value`. */
static void add_member(struct buffer *out, const char *key, json_t *value)
{
    char *text = json_compact(value);
    buffer_printf(out, ",\"%s\":%s", key, text);
    free(text);
    json_decref(value);
}

static char *print_state(const struct supervisor_state *state, const char *txn)
{
    struct buffer out = {0};
    buffer_printf(&out, "{\"format\":%d,\"txn\":", HISTORY_FORMAT);
    buffer_add_quoted(&out, txn);
    add_member(&out, "incidents", incidents_to_json(&state->incidents));
    add_member(&out, "budgets", struct_to_json(&state->budgets, budgets_members));
    add_member(&out, "quiet", json_from_text_list(&state->quiet));
    buffer_add(&out, ",\"outages\":");
    outages_write(&out, &state->outages);
    buffer_add_char(&out, '}');
    return buffer_take(&out);
}

static json_t *tree_at(struct token object, const char *key)
{
    struct token value = token_at(object, key);
    return json_loadb(value.at, value.length, 0, NULL);
}

static void scan_state(struct supervisor_state *out, struct token source)
{
    json_t *incidents = tree_at(source, "incidents"), *budgets = tree_at(source, "budgets");
    json_t *quiet = tree_at(source, "quiet");
    *out = (struct supervisor_state){.txn = token_text(token_at(source, "txn"))};
    incidents_from_json(&out->incidents, incidents);
    struct_from_json(&out->budgets, budgets_members, budgets);
    json_to_text_list(&out->quiet, quiet);
    outages_scan(&out->outages, token_at(source, "outages"));
    json_decref(quiet);
    json_decref(budgets);
    json_decref(incidents);
}

int supervisor_state_fetch(struct supervisor_state *state, struct http_client *http, const char *writer,
                           struct error *err)
{
    const char *datasource = http_settings(http)->cluster.datasource;
    struct stored_document stored;
    if (history_index_get(&stored, http, STATE_NAME, datasource, false, err) < 0)
        return -1;
    buffer_free(&stored.reply);
    if (document_version_equal(stored.version, state->version))
        return 0;
    if (history_index_get(&stored, http, STATE_NAME, datasource, true, err) < 0)
        return -1;
    /* A txn starts with its writer's id, so that a write whose reply was lost is recognised. */
    char *txn = token_text(token_at(stored.source, "txn"));
    if (txn && !text_equal(txn, state->txn) && !text_has_prefix(txn, writer)) {
        supervisor_state_clear(state);
        scan_state(state, stored.source);
    }
    state->version = stored.version;
    free(txn);
    buffer_free(&stored.reply);
    return 0;
}

int supervisor_state_store(struct supervisor_state *state, struct http_client *http, const char *writer,
                           struct error *err)
{
    char id[RANDOM_ID_SIZE];
    random_id(id);
    char *txn = xasprintf("%s-%s", writer, id), *source = print_state(state, txn);
    int rc = history_index_put(&state->version, http, STATE_NAME, source, err);
    free(rc == 0 ? state->txn : txn);
    if (rc == 0)
        state->txn = txn;
    free(source);
    return rc;
}

int supervisor_state_load(struct supervisor_state *out, const char *path, struct error *err)
{
    struct buffer text = {0};
    *out = (struct supervisor_state){0};
    if (file_read(&text, path, LARGEST_FILE, err) < 0)
        return err->kind == ERROR_NOT_FOUND ? 0 : -1;
    struct scanner scanner = scan_start(buffer_text(&text));
    struct token source = scan_value(&scanner);
    int64_t format = scanner.failed ? 0 : token_int(token_at(source, "format"), 0);
    int rc = 0;
    if (format > HISTORY_FORMAT)
        rc = error_too_new(err, path, format, HISTORY_FORMAT);
    else if (format < 1)
        rc = error_set(err, ERROR_MALFORMED, "%s is damaged", path);
    else
        scan_state(out, source);
    buffer_free(&text);
    return rc;
}

int supervisor_state_save(const struct supervisor_state *state, const char *path, struct error *err)
{
    char *text = print_state(state, state->txn);
    int rc = file_replace(path, text, strlen(text), err);
    free(text);
    return rc;
}
