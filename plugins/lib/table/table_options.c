#include "lib/table/table_options.h"

#include <iconv.h>
#include <strings.h>

#include "lib/base/heap.h"
#include "lib/values/calendar.h"

/* Each stores an option's text in `field`, and returns NULL or what the option takes. */
typedef const char *option_setter(void *field, const char *text);

static const char *set_flag(void *field, const char *text)
{
    *(bool *)field = strcasecmp(text, "true") == 0;
    return *(bool *)field || strcasecmp(text, "false") == 0 ? NULL : "'true' or 'false'";
}

static const char *set_text(void *field, const char *text)
{
    *(const char **)field = text;
    return NULL;
}

static const char *set_character(void *field, const char *text)
{
    bool none = !text[0] || strcmp(text, "\\u0000") == 0;
    *(int *)field = none ? CSV_NONE : text[0];
    return none || (!text[1] && text[0] >= ' ' && text[0] <= '~') ? NULL
                                                                  : "one ASCII character, or '' for none";
}

static const char *set_separator(void *field, const char *text)
{
    *(struct slice *)field = slice_of(strcmp(text, "\\t") == 0 ? "\t" : text);
    return text[0] && !strpbrk(text, "\r\n") ? NULL : "one or more characters, and no line break";
}

static const char *set_mode(void *field, const char *text)
{
    *(bool *)field = strcasecmp(text, "DROPMALFORMED") == 0;
    if (*(bool *)field || strcasecmp(text, "FAILFAST") == 0)
        return NULL;
    return "'FAILFAST' or 'DROPMALFORMED': a local refresh never turns a bad value into null";
}

static const char *set_compression(void *field, const char *text)
{
    *(bool *)field = strcasecmp(text, "gzip") == 0;
    return *(bool *)field || strcasecmp(text, "none") == 0 ? NULL : "'gzip' or 'none'";
}

static const char *set_encoding(void *field, const char *text)
{
    if (strcasecmp(text, "UTF-8") == 0 || strcasecmp(text, "UTF8") == 0)
        return NULL;
    *(const char **)field = strcasecmp(text, "latin-1") == 0 ? "ISO-8859-1" : text;
    iconv_t converter = iconv_open("UTF-8", *(const char **)field);
    bool known = (intptr_t)converter != -1;
    if (known)
        iconv_close(converter);
    return known && text[0] && !strchr(text, '/') ? NULL : "a name from `iconv -l`, such as 'windows-1252'";
}

static const char *set_pattern(void *field, const char *text)
{
    *(const char **)field = text;
    if (text[0] && !calendar_check_pattern(text).length)
        return NULL;
    return "a pattern of yyyy, yy, M to MMMM (the month), d with M, E, H, h with a, m (the minute), s, S, X, "
           "Z, 'text' and [optional parts]";
}

/* fnmatch takes braces for plain text, and so would match no file. */
static const char *set_glob(void *field, const char *text)
{
    *(const char **)field = text;
    return text[0] && !strpbrk(text, "{/") ? NULL
                                           : "a file's name with *, ? and [abc], but no {a,b} or folder";
}

static const char *set_zone(void *field, const char *text)
{
    return calendar_parse_offset(field, slice_of(text)) ? NULL : "'UTC' or a fixed offset such as '+02:00'";
}

#define AT(field) offsetof(struct source, field)

static const struct table_option {
    const char *name, *alias;
    bool csv_only;
    option_setter *set;
    size_t offset;
} table_options[] = {
    {"header", NULL, true, set_flag, AT(header)},
    {"enforceSchema", NULL, true, set_flag, AT(by_position)},
    {"sep", "delimiter", true, set_separator, AT(dialect.separator)},
    {"quote", NULL, true, set_character, AT(dialect.quote)},
    {"escape", NULL, true, set_character, AT(dialect.escape)},
    {"comment", NULL, true, set_character, AT(dialect.comment)},
    {"multiLine", NULL, true, set_flag, AT(dialect.multi_line)},
    {"ignoreLeadingWhiteSpace", NULL, true, set_flag, AT(dialect.trim_start)},
    {"ignoreTrailingWhiteSpace", NULL, true, set_flag, AT(dialect.trim_end)},
    {"nullValue", NULL, false, set_text, AT(null_text)},
    {"dateFormat", NULL, false, set_pattern, AT(time.date)},
    {"timestampFormat", NULL, false, set_pattern, AT(time.timestamp)},
    {"timestampNTZFormat", NULL, false, set_pattern, AT(time.timestamp_ntz)},
    {"timeZone", NULL, false, set_zone, AT(time.offset_seconds)},
    {"encoding", "charset", false, set_encoding, AT(encoding)},
    {"mode", NULL, false, set_mode, AT(drop_malformed)},
    {"compression", NULL, false, set_compression, AT(compress)},
    {"recursiveFileLookup", NULL, false, set_flag, AT(recursive)},
    {"pathGlobFilter", NULL, false, set_glob, AT(name_filter)},
};

static int refuse_option(const struct source *source, const char *key, struct problem *problem)
{
    struct bytes known = {0};
    for (size_t i = 0; i < LENGTH_OF(table_options); i++) {
        if (table_options[i].csv_only && !source->is_csv)
            continue;
        bytes_add_text(&known, known.length ? ", " : "");
        bytes_add_text(&known, table_options[i].name);
    }
    problem_set(problem, "a local %s table has no option '%s'; it takes %s. " SOURCE_LEAVE_TO_SPARK,
                source->table->format, key, bytes_text(&known));
    bytes_release(&known);
    return -1;
}

static const struct table_option *find_option(const char *key)
{
    for (const struct table_option *option = table_options; option < table_options + LENGTH_OF(table_options);
         option++)
        if (strcasecmp(key, option->name) == 0 || (option->alias && strcasecmp(key, option->alias) == 0))
            return option;
    return NULL;
}

/* Options that only say what is so anyway. */
static bool is_redundant(const struct source *source, const struct flintop_pair *pair)
{
    bool off = strcasecmp(pair->value, "false") == 0;
    return off && strcasecmp(pair->key, source->is_csv ? "inferSchema" : "multiLine") == 0;
}

int table_options_read(struct source *source, const char **location, struct problem *problem)
{
    const char *seen[LENGTH_OF(table_options)] = {0};
    for (size_t i = 0; i < source->table->options.count; i++) {
        const struct flintop_pair *pair = &source->table->options.items[i];
        if (strcasecmp(pair->key, "path") == 0) {
            *location = *location ? *location : pair->value;
            continue;
        }
        if (is_redundant(source, pair))
            continue;
        const struct table_option *option = find_option(pair->key);
        if (!option || (option->csv_only && !source->is_csv))
            return refuse_option(source, pair->key, problem);
        const char **earlier = &seen[option - table_options];
        if (*earlier && strcmp(*earlier, pair->value) != 0)
            return problem_set(problem, "the table option %s is given twice, with different values",
                               option->name);
        *earlier = pair->value;
        const char *takes = option->set((char *)source + option->offset, pair->value);
        if (takes)
            return problem_set(problem, "the table option %s cannot be '%s'; it takes %s", pair->key,
                               pair->value, takes);
    }
    struct slice separator = source->dialect.separator;
    if (source->dialect.quote != CSV_NONE && memchr(separator.data, source->dialect.quote, separator.length))
        return problem_set(problem, "the table options sep and quote must not share a character");
    csv_dialect_prepare(&source->dialect);
    return 0;
}
