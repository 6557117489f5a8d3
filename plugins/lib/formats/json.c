/* JSON: objects on lines of their own, end to end, spread over lines, in an array, or in an array inside a
 * wrapping object. Each is parsed where it lies in the window, and again if the window ended too soon. */
#include <jansson.h>

#include "lib/table/reader.h"
#include "lib/table/shape.h"
#include "lib/values/json_parser.h"

enum {
    SAMPLED_ROWS = 1000,
    HINTED_ROWS = 100 /* at the start of a file, in which keys are compared loosely too */
};

struct json_settings {
    bool multi_line;
    const char *records_key;
};

struct json_reader {
    bool in_list;        /* an element has been consumed, and ',' or ']' follows */
    uint64_t left_at;    /* the reader is elsewhere only after it has resumed */
    uint64_t line_start; /* an offset */
    uint64_t rows, row_line;
    struct slice object; /* the text of the last row */
};

/* One try at what comes next in the window. */
struct step {
    struct json_parser parser;
    struct slice window;
    enum {
        STEP_ROW,
        STEP_LIST_END,
        STEP_MISFIT, /* sound JSON that does not fit the table */
        STEP_BROKEN,
    } outcome;
    const char *start, *end; /* of the object, and of all that the step takes */
    bool in_list;
};

#define AT(field) .offset = offsetof(struct json_settings, field)

static const struct table_option options[] = {
    {"multiLine", NULL, source_set_flag, AT(multi_line)},
    {"recordsKey", NULL, source_set_text, AT(records_key)},
    {0},
};

static const struct json_settings defaults = {0};

static inline bool ends_line(const char *at, const char *end)
{
    return *at == '\n' || (*at == '\r' && (at + 1 == end || at[1] != '\n'));
}

static void consume_lines(struct reader *reader, const char *until)
{
    struct json_reader *json = reader->state;
    struct input_stream *input = &reader->input;
    for (; input->data + input->start < until; input->start++) {
        if (ends_line(input->data + input->start, input->data + input->end)) {
            reader->line++;
            json->line_start = input_offset(input) + 1;
        }
    }
    json->left_at = reader->consumed = input_offset(input);
}

/* DOS ends a file with Ctrl-Z. A last CR stays until it can be told from CRLF. */
static void pass_blanks(struct reader *reader)
{
    struct slice window = input_window(&reader->input);
    const char *at = window.data, *end = at + window.length;
    while (at < end && (*at == '\n' || *at == ' ' || *at == '\t' || *at == '\x1a' ||
                        (*at == '\r' && (at + 1 < end || reader->input.ended))))
        at++;
    consume_lines(reader, at);
}

static void start_parser(struct json_parser *parser, struct reader *reader, struct slice text)
{
    json_parser_start(parser, text, &reader->source->time, &reader->arena);
    parser->null_text = reader->source->null_text;
    parser->permissive = reader->source->permissive;
}

static bool parse_row(struct json_parser *parser, struct reader *reader)
{
    const struct source *source = reader->source;
    return json_parse_row(parser, reader->row, source->table->columns, source->stored_count, source->wanted);
}

static void hint_key(void *context, const struct flintop_type *member, struct slice key)
{
    struct reader *reader = context;
    findings_hint_key(&reader->findings, reader->source, member, key);
}

static void parse_element(struct step *step, struct reader *reader)
{
    struct json_parser *parser = &step->parser, rest;
    json_peek(parser);
    step->start = parser->at;
    bool fits = parse_row(parser, reader);
    struct json_parser *after = parser;
    if (!fits) {
        start_parser(&rest, reader, (struct slice){step->start, (size_t)(parser->end - step->start)});
        after = &rest;
        bool is_noise = json_peek(&rest) != '{' && !((struct json_reader *)reader->state)->in_list;
        if (is_noise)
            return;
    }
    if ((!fits && !json_skip_value(&rest)) || (step->in_list && !json_sees_list_go_on(after))) {
        if (!fits)
            *parser = rest;
        return;
    }
    step->end = after->at;
    step->outcome = fits ? STEP_ROW : STEP_MISFIT;
}

static void try_step(struct step *step, struct reader *reader, struct slice window)
{
    const struct json_reader *json = reader->state;
    const char *key = ((const struct json_settings *)reader->source->settings)->records_key;
    struct json_parser *parser = &step->parser;
    start_parser(parser, reader, window);
    if (json->rows < HINTED_ROWS) {
        parser->on_near_key = hint_key;
        parser->context = reader;
    }
    step->window = window;
    step->outcome = STEP_BROKEN;
    if (key && !json->in_list && !json_enter_wrapper(parser, key, NULL))
        return;
    step->in_list = json->in_list || key || json_accept(parser, '[');
    if (step->in_list && json_accept(parser, ']')) {
        step->in_list = false;
        step->outcome = !key || json_leave_wrapper(parser) ? STEP_LIST_END : STEP_BROKEN;
        step->end = parser->at;
        return;
    }
    if (json->in_list)
        json_accept(parser, ',');
    parse_element(step, reader);
}

/* Puts what the parser found wrong in `reader->err`. Nothing of the step has been consumed yet. */
RARELY static enum read_result reject(struct reader *reader, const struct step *step)
{
    const struct json_parser *parser = &step->parser;
    const char *start = step->window.data, *end = start + step->window.length;
    size_t column = input_offset(&reader->input) - ((struct json_reader *)reader->state)->line_start + 1;
    reader->record_line = reader->line;
    for (const char *at = start; at < parser->flaw; at++) {
        reader->record_line += ends_line(at, end);
        column = ends_line(at, end) ? 1 : column + 1;
    }
    return reader_reject(reader, column, parser->field[0] ? parser->field : NULL, "%s", parser->cause);
}

/* Whether the rows are inside the object that opens the window. If so, the error says what to set. */
RARELY static bool reject_wrapper(struct reader *reader, struct slice window)
{
    struct json_parser parser;
    struct slice key;
    start_parser(&parser, reader, window);
    if (!json_enter_wrapper(&parser, NULL, &key))
        return false;
    parser.permissive = true;
    if (!parse_row(&parser, reader) || !parser.known_key)
        return false;
    reader_reject(reader, 0, NULL, "the rows are in a list inside one object; set recordsKey '%s'",
                  slice_excerpt(key).text);
    return true;
}

static void clear_row(struct reader *reader)
{
    for (size_t i = 0; i < reader->source->stored_count; i++)
        reader->row[i].present = false;
}

/* A malformed record is a row of nulls in mode PERMISSIVE. */
static enum read_result pass_malformed(struct reader *reader)
{
    const struct source *source = reader->source;
    if (!source->permissive)
        return READ_MALFORMED;
    clear_row(reader);
    for (size_t i = 0; i < source->stored_count; i++)
        reader_count_nulled(reader, source->wanted[i]);
    return READ_ROW;
}

/* The first line of JSON that is laid out for reading has only brackets, and the second is indented. */
static bool is_laid_out(struct slice window, size_t line_length)
{
    const char *next = window.data + line_length, *end = window.data + window.length;
    while (next < end && (*next == '\r' || *next == '\n'))
        next++;
    return strspn(window.data, "[{ ") == line_length && (next == end || *next == ' ' || *next == '\t');
}

/* Where each record has its own line, the next line can be read. Elsewhere nothing tells where to go on. */
RARELY static enum read_result reject_broken(struct reader *reader, struct step *step)
{
    const struct json_settings *settings = reader->source->settings;
    struct slice window = step->window;
    size_t length = reader_measure_line(reader, window).length;
    if (reader->input.cut_short && (step->parser.ran_out || length == window.length))
        return reader_reject_cut(reader);
    if (((struct json_reader *)reader->state)->in_list || settings->multi_line ||
        is_laid_out(window, length)) {
        reader->incomplete = step->parser.ran_out;
        reject(reader, step);
        return READ_FAILED;
    }
    try_step(step, reader, (struct slice){window.data, length});
    reject(reader, step);
    reader->unterminated = length == window.length;
    reader->incomplete = reader->unterminated && step->parser.ran_out;
    if (!reader->unterminated)
        consume_lines(reader, window.data + length);
    return pass_malformed(reader);
}

static bool needs_more(const struct step *step)
{
    const struct json_parser *parser = &step->parser;
    size_t rest = (size_t)(parser->end - parser->flaw);
    return parser->ran_out || (!memchr(parser->flaw, '\n', rest) && !memchr(parser->flaw, '\r', rest));
}

RARELY static enum read_result remark_on_row(struct reader *reader, const struct step *step)
{
    const struct json_parser *parser = &step->parser;
    if (parser->nulled) {
        reject(reader, step);
        reader_count_nulled(reader, parser->nulled);
    }
    if (parser->guessed.pattern)
        reader_note_time_pattern(reader, parser->guessed);
    if (parser->known_key || !parser->other_key)
        return READ_ROW;
    if (!step->in_list && reject_wrapper(reader, step->window))
        return READ_FAILED;
    clear_row(reader);
    reader_warn(reader, "the object has none of the table's columns, so its row is all null");
    return READ_ROW;
}

static void note_layout(struct reader *reader, const struct step *step)
{
    struct json_reader *json = reader->state;
    const struct json_settings *settings = reader->source->settings;
    if (step->parser.passed_break && !settings->multi_line && !settings->records_key)
        reader_note(reader, NOTE_JSON_LAYOUT,
                    "the JSON runs over several lines; Spark would need multiLine 'true'");
    else if (!step->in_list && json->row_line == reader->record_line)
        reader_note(reader, NOTE_JSON_LAYOUT,
                    "the line has several objects; all are read, but Spark would read only the first");
    json->row_line = reader->record_line;
    json->rows++;
}

static enum read_result take_step(struct reader *reader, const struct step *step)
{
    struct json_reader *json = reader->state;
    const struct json_parser *parser = &step->parser;
    enum read_result result = READ_ROW;
    for (const char *at = step->window.data; step->in_list && at < step->start; at++)
        reader->record_line += ends_line(at, step->end);
    if (step->outcome == STEP_MISFIT) {
        reject(reader, step);
        result = pass_malformed(reader);
    } else if (step->outcome == STEP_ROW) {
        json->object = (struct slice){step->start, (size_t)(step->end - step->start)};
        note_layout(reader, step);
        if (parser->nulled || parser->guessed.pattern || !parser->known_key)
            result = remark_on_row(reader, step);
    }
    if (result == READ_FAILED)
        return READ_FAILED;
    if (step->outcome == STEP_ROW && !parser->passed_break)
        reader->input.start += (size_t)(step->end - step->window.data);
    consume_lines(reader, step->end);
    json->in_list = step->in_list;
    return result;
}

static enum read_result read_row(struct reader *reader)
{
    struct json_reader *json = reader->state;
    struct input_stream *input = &reader->input;
    if (json->left_at != input_offset(input)) {
        /* Only in a list does a position lie before one of these. */
        if (input_window(input).length == 0 && input_more(input, &reader->err) < 0)
            return READ_FAILED;
        char next = input_window(input).data[0];
        json->in_list = reader->begun && (next == ',' || next == ']');
        json->line_start = input_offset(input);
    }
    while (!reader->unterminated) {
        struct step step;
        pass_blanks(reader);
        reader->record_line = reader->line;
        struct slice window = input_window(input);
        if (!window.length && input->ended)
            return input->cut_short ? reader_reject_cut(reader) : READ_END;
        try_step(&step, reader, window);
        bool broken = step.outcome == STEP_BROKEN, short_of_text = broken && needs_more(&step);
        if ((short_of_text && window.length > READER_LONGEST_RECORD) ||
            (!broken && step.end - window.data > READER_LONGEST_RECORD)) {
            if (broken && !step.parser.ran_out)
                reject(reader, &step);
            else if (!reject_wrapper(reader, window))
                reader_reject_long(reader, "");
            return READ_FAILED;
        }
        if (short_of_text && !input->ended) {
            arena_reset(&reader->arena);
            if (input_more(input, &reader->err) < 0)
                return READ_FAILED;
            continue;
        }
        enum read_result result = broken ? reject_broken(reader, &step) : take_step(reader, &step);
        if (broken || step.outcome != STEP_LIST_END)
            return result;
    }
    return READ_END;
}

static void add_shape(struct shape *shape, json_t *value)
{
    static const enum flintop_type_id types[] = {
        [JSON_OBJECT] = FLINTOP_STRUCT,  [JSON_ARRAY] = FLINTOP_ARRAY, [JSON_STRING] = FLINTOP_STRING,
        [JSON_INTEGER] = FLINTOP_BIGINT, [JSON_REAL] = FLINTOP_DOUBLE, [JSON_TRUE] = FLINTOP_BOOLEAN,
        [JSON_FALSE] = FLINTOP_BOOLEAN};
    if (!value || json_is_null(value) || !shape_add(shape, types[json_typeof(value)]))
        return;
    for (size_t i = 0; json_is_array(value) && i <= json_array_size(value); i++)
        add_shape(shape_member(shape, 0), json_array_get(value, i));
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        if (*json_object_iter_key(at))
            add_shape(shape_field(shape, slice_of(json_object_iter_key(at))), json_object_iter_value(at));
}

static enum read_result infer(struct reader *reader, struct shape *columns)
{
    struct json_reader *json = reader->state;
    enum read_result result = READ_ROW;
    for (int n = 0; n < SAMPLED_ROWS && result != READ_END && result != READ_FAILED; n++) {
        json->object = slice_of("");
        result = reader_next(reader);
        json_t *row = json_loadb(json->object.data, json->object.length, JSON_ALLOW_NUL, NULL);
        add_shape(columns, row);
        json_decref(row);
    }
    return result;
}

MUST_CHECK static int print_row(struct buffer *out, const struct source *source, const struct value *row,
                                struct error *err)
{
    (void)err;
    const char *key = ((const struct json_settings *)source->settings)->records_key;
    const struct flintop_type type = {
        .id = FLINTOP_STRUCT, .members = source->table->columns, .member_count = source->stored_count};
    const struct value object = {
        .present = true, .items = (struct value *)row, .count = source->stored_count};
    if (key) {
        buffer_add_char(out, '{');
        value_print_key(out, slice_of(key));
        buffer_add_char(out, '[');
    }
    value_print_json(out, &object, &type, &source->time);
    buffer_add(out, key ? "]}\n" : "\n");
    return 0;
}

const struct format json_format = {
    .name = "json",
    .title = "JSON",
    .is_text = true,
    .options = options,
    .defaults = &defaults,
    .settings_size = sizeof defaults,
    .state_size = sizeof(struct json_reader),
    .read_row = read_row,
    .infer = infer,
    .print_row = print_row,
};
