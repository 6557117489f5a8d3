/* JSON Lines: one object on each line. */
#include "lib/table/reader.h"
#include "lib/values/json_parser.h"

static enum read_result read_row(struct reader *reader)
{
    struct slice text;
    enum read_result result = reader_next_record(reader, &text, reader_measure_line);
    if (result != READ_ROW)
        return result;
    const struct source *source = reader->source;
    struct json_parser parser;
    json_parser_start(&parser, text, &source->time, &reader->arena);
    parser.null_text = source->null_text;
    if (json_parse_row(&parser, reader->row, source->table->columns, source->stored_count, source->wanted)) {
        if (parser.no_known_key)
            reader_warn(reader, "the object has none of the table's columns, so its row is all null");
        return READ_ROW;
    }
    reader->incomplete = reader->unterminated && parser.ran_out;
    return reader_reject(reader, (size_t)(parser.at - text.data) + 1, parser.field[0] ? parser.field : NULL,
                         "%s", parser.cause);
}

MUST_CHECK static int print_row(struct buffer *out, const struct source *source, const struct value *row,
                                struct error *err)
{
    (void)err;
    const struct flintop_type type = {
        .id = FLINTOP_STRUCT, .members = source->table->columns, .member_count = source->stored_count};
    const struct value object = {
        .present = true, .items = (struct value *)row, .count = source->stored_count};
    value_print_json(out, &object, &type, &source->time);
    buffer_add_char(out, '\n');
    return 0;
}

const struct format json_format = {
    .name = "json",
    .title = "JSON Lines",
    .is_text = true,
    .ignored_if_false = "multiLine",
    .read_row = read_row,
    .print_row = print_row,
};
