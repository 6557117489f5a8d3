#include "core/base/ini_file.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/decoder.h"
#include "core/base/files.h"

#define FILE_LIMIT ((size_t)1 << 20)
#define SECTION_LIMIT 49
#define KEY_LIMIT 196
#define BLANKS " \t"
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

struct parser {
    struct text_list lines;
    size_t next; /* of `lines` */
    enum ini_dialect dialect;
    const char *section;
    const char *mistake; /* ends the parsing */
    int line;
};

static void trim_end(char *text)
{
    size_t length = strlen(text);
    while (length && strchr(BLANKS, text[length - 1]))
        text[--length] = '\0';
}

static char *trimmed(const char *text, size_t length)
{
    size_t indent = strspn(text, BLANKS);
    char *copy = xstrndup(text + indent, length - indent);
    trim_end(copy);
    return copy;
}

static void split_lines(struct text_list *lines, const char *text)
{
    while (*text) {
        size_t length = strcspn(text, "\r\n");
        char *line = xstrndup(text, length);
        /* No-break spaces come with text pasted from a web page. */
        for (char *at = strstr(line, "\xc2\xa0"); at; at = strstr(at, "\xc2\xa0")) {
            memmove(at, at + 1, strlen(at));
            *at = ' ';
        }
        trim_end(line);
        text_list_take(lines, line);
        text += length;
        text += text_has_prefix(text, "\r\n") ? 2 : *text != '\0';
    }
}

static bool is_comment(const char *text)
{
    return *text == '#' || *text == ';';
}

/* A comment after a value starts with a '#' or ';' that stands alone, outside quotes. */
static void add_to_value(struct ini_item *item, struct buffer *value, const char *text, char *quote)
{
    size_t length = 0;
    for (; text[length]; length++) {
        char c = text[length];
        bool alone = (length == 0 || strchr(BLANKS, text[length - 1])) && strchr(BLANKS, text[length + 1]);
        if (!*quote && alone && is_comment(&text[length]))
            break;
        if (c == '\\' && *quote != '\'' && text[length + 1])
            length++;
        else if (c == *quote)
            *quote = '\0';
        else if (!*quote && strchr("'\"", c) && strchr(&text[length + 1], c))
            *quote = c;
    }
    item->cut_at_semicolon |= text[length] == ';';
    if (value->length && length)
        buffer_add_char(value, ' ');
    buffer_append(value, text, length);
    trim_end(value->data);
    value->length = strlen(value->data);
}

static bool take_backslash(struct buffer *value)
{
    if (!text_has_suffix(value->data, "\\"))
        return false;
    value->data[value->length - 1] = '\0';
    trim_end(value->data);
    value->length = strlen(value->data);
    return true;
}

static bool looks_like_setting(const char *text)
{
    size_t word = strspn(text, NAME_LETTERS);
    size_t dotted = strspn(text, NAME_LETTERS ".");
    return (word && text[word] == '=') || text_has_prefix(text + word, ": ") ||
           (dotted && text_has_prefix(text + dotted + strspn(text + dotted, BLANKS), "= "));
}

/* A value goes on after a backslash, and over lines that are indented further than its key. */
static void read_value(struct parser *parser, struct ini_item *item, const char *first, size_t key_indent)
{
    struct buffer value = {0};
    char quote = '\0';
    add_to_value(item, &value, first + strspn(first, BLANKS), &quote);
    bool joined = take_backslash(&value);
    for (; parser->next < parser->lines.count; parser->next++) {
        size_t indent = strspn(parser->lines.items[parser->next], BLANKS);
        const char *text = parser->lines.items[parser->next] + indent;
        if (is_comment(text))
            continue;
        if (!*text || (!joined && (indent <= key_indent || *text == '[')))
            break;
        if (!joined && parser->dialect == INI_PLAIN && looks_like_setting(text)) {
            parser->line = (int)parser->next + 1;
            parser->mistake = "this looks like a key, but is indented as part of the value above: align it "
                              "with that key, or end the line above with a backslash";
            break;
        }
        add_to_value(item, &value, text, &quote);
        joined = take_backslash(&value);
    }
    item->value = buffer_take(&value);
}

static void read_heading(struct parser *parser, struct ini_item *item, const char *name)
{
    size_t length = strcspn(name, "]");
    const char *rest = name[length] ? name + length + 1 : "";
    rest += strspn(rest, BLANKS);
    if (!name[length] || (*rest && !is_comment(rest)))
        parser->mistake = "expected [SECTION] on a line of its own";
    else if (length > SECTION_LIMIT && parser->dialect == INI_PLAIN)
        parser->mistake = "a section's name may have 49 bytes at most";
    parser->section = item->section = trimmed(name, length);
}

static void read_setting(struct parser *parser, struct ini_item *item, const char *text, size_t indent)
{
    size_t length = strcspn(text, "=:");
    item->section = xstrdup(parser->section);
    item->key = trimmed(text, length);
    bool comment_first = memmem(text, length, " ;", 2) || memmem(text, length, "\t;", 2);
    if (length == 0 || !text[length] || comment_first)
        parser->mistake = "expected KEY = VALUE or [SECTION]";
    else if (length > KEY_LIMIT)
        parser->mistake = "the key is too long";
    else
        read_value(parser, item, text + length + 1, indent);
}

static void read_line(struct parser *parser, struct ini_file *file)
{
    const char *line = parser->lines.items[parser->next++];
    size_t indent = strspn(line, BLANKS);
    if (!line[indent] || is_comment(line + indent))
        return;
    struct ini_item *item = ARRAY_PUSH(file->items, file->count);
    item->line = parser->line = (int)parser->next;
    if (line[indent] == '[')
        read_heading(parser, item, line + indent + 1);
    else
        read_setting(parser, item, line + indent, indent);
    if (!parser->mistake && !(text_is_utf8(item->section) && text_is_utf8(text_or(item->key, "")) &&
                              text_is_utf8(text_or(item->value, ""))))
        parser->mistake = "this is not UTF-8: save the file as UTF-8";
}

int ini_file_read(struct ini_file *out, const char *path, enum ini_dialect dialect, struct error *err)
{
    struct buffer text = {0};
    if (file_read(&text, path, FILE_LIMIT, err) < 0)
        return -1;
    struct parser parser = {.dialect = dialect, .section = ""};
    if (!decode_whole_file(&text))
        parser.mistake = "this is not in the encoding of the byte order mark: save the file as UTF-8";
    else if (strlen(buffer_text(&text)) != text.length)
        parser.mistake = "there is a NUL byte: save the file as UTF-8 text";
    split_lines(&parser.lines, buffer_text(&text));
    parser.line = parser.lines.count ? (int)parser.lines.count : 1;
    struct ini_file file = {0};
    while (!parser.mistake && parser.next < parser.lines.count)
        read_line(&parser, &file);
    text_list_free(&parser.lines);
    buffer_free(&text);
    if (parser.mistake) {
        ini_file_free(&file);
        return error_set(err, ERROR_USAGE, "%s:%d: %s", path, parser.line, parser.mistake);
    }
    *out = file;
    return 0;
}

void ini_file_free(struct ini_file *file)
{
    for (size_t i = 0; i < file->count; i++) {
        free(file->items[i].section);
        free(file->items[i].key);
        free(file->items[i].value);
    }
    free(file->items);
    *file = (struct ini_file){0};
}
