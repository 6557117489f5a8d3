#include "core/config/value.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/command.h"
#include "core/base/slice.h"
#include "core/config/endpoint.h"
#include "core/config/path.h"
#include "core/storage/storage.h"

#define DIGITS "0123456789"
#define LARGEST_QUANTITY 1e15

struct unit {
    const char *spellings;
    int64_t factor;
};

static const struct unit time_units[] = {
    {"ms", 1},
    {"s sec secs second seconds", SECOND_MS},
    {"m min mins minute minutes", MINUTE_MS},
    {"h hr hrs hour hours", HOUR_MS},
    {"d day days", DAY_MS},
    {"w week weeks", 7 * DAY_MS},
    {NULL, 0},
};

static const struct unit size_units[] = {
    {"b", 1}, {"k kb kib", 1 << 10}, {"m mb mib", 1 << 20}, {"g gb gib", 1 << 30}, {NULL, 0},
};

static bool is_one_of(const char *words, const char *word, size_t length)
{
    while (*words) {
        size_t span = strcspn(words, " ");
        if (span == length && strncasecmp(words, word, length) == 0)
            return true;
        words += span + (words[span] == ' ');
    }
    return false;
}

/* By hand, because strtod follows the locale. */
static bool read_decimal(double *out, const char **cursor)
{
    const char *at = *cursor;
    if (!isdigit((unsigned char)*at))
        return false;
    for (*out = 0; isdigit((unsigned char)*at); at++)
        *out = *out * 10 + (*at - '0');
    if (at[0] == '.' && isdigit((unsigned char)at[1])) {
        double scale = 1;
        for (at++; isdigit((unsigned char)*at); at++) {
            scale /= 10;
            *out += (*at - '0') * scale;
        }
    }
    *cursor = at;
    return true;
}

/* Adds up pairs of a number and a unit. */
static bool read_quantity(int64_t *out, const char *text, const struct unit *units)
{
    double total = 0;
    do {
        double number = 0;
        if (!read_decimal(&number, &text))
            return false;
        text += strspn(text, " ");
        size_t length = strcspn(text, " " DIGITS);
        const struct unit *unit = units;
        while (unit->spellings && !is_one_of(unit->spellings, text, length))
            unit++;
        total += number * (double)unit->factor;
        if (!unit->spellings || total > LARGEST_QUANTITY)
            return false;
        text += length + strspn(text + length, " ");
    } while (*text);
    *out = (int64_t)(total + 0.5); /* NOLINT(bugprone-incorrect-roundings): never negative */
    return true;
}

int duration_parse(int64_t *out_ms, const char *text, struct error *err)
{
    if (text && read_quantity(out_ms, text, time_units))
        return 0;
    return error_set(err, ERROR_USAGE, "'%s' is not a duration such as 500ms, 10s, 3m, 1h30m or 2d",
                     text_or(text, ""));
}

MUST_CHECK static int read_number(int64_t *out, enum setting_type type, const char *text, struct error *err)
{
    if (type == SETTING_DURATION)
        return duration_parse(out, text, err);
    if (text_to_int64(out, text) || (type == SETTING_SIZE && read_quantity(out, text, size_units)))
        return 0;
    return error_set(err, ERROR_USAGE, "'%s' is not %s", text,
                     type == SETTING_SIZE ? "a size such as 512K or 4M" : "a whole number");
}

int64_t value_number(const struct setting *setting, const char *text)
{
    int64_t number = 0;
    IGNORE_FAILURE(read_number(&number, setting->type, text, NULL)); /* it was checked as it was loaded */
    return number;
}

MUST_CHECK static int check_number(char **out, const struct setting *setting, const char *text,
                                   struct error *err)
{
    int64_t number = 0;
    if (read_number(&number, setting->type, text, err) < 0)
        return -1;
    if (number < value_number(setting, setting->least) || number > value_number(setting, setting->most))
        return error_set(err, ERROR_USAGE, "%s is not between %s and %s", text, setting->least,
                         setting->most);
    *out = xstrdup(text);
    return 0;
}

MUST_CHECK static int check_flag(char **out, const char *text, struct error *err)
{
    bool on = is_one_of("true yes on 1", text, strlen(text));
    if (!on && !is_one_of("false no off 0", text, strlen(text)))
        return error_set(err, ERROR_USAGE, "'%s' is not true or false", text);
    *out = xstrdup(on ? "true" : "false");
    return 0;
}

MUST_CHECK static int check_choice(char **out, const struct setting *setting, const char *text,
                                   struct error *err)
{
    if (!is_one_of(setting->choices, text, strlen(text)))
        return error_set(err, ERROR_USAGE, "'%s' is not one of: %s", text, setting->choices);
    *out = xstrdup(text);
    text_lower(*out);
    return 0;
}

MUST_CHECK static int check_syntax(enum setting_type type, const char *text, struct error *err)
{
    int rc = 0;
    if (type == SETTING_URL) {
        struct endpoint endpoint = {0};
        rc = endpoint_parse(&endpoint, text, err);
        endpoint_clear(&endpoint);
    } else if (type == SETTING_PROXY) {
        rc = endpoint_check_proxy(text, err);
    } else if (type == SETTING_COMMAND) {
        struct text_list arguments = {0};
        rc = command_split(&arguments, text, err);
        text_list_free(&arguments);
    }
    return rc;
}

void value_split_locations(struct text_list *out, const char *text)
{
    for (text = text_or(text, ""); *text; text += *text == ',') {
        size_t length = strcspn(text, ",");
        struct slice item = slice_trim((struct slice){text, length});
        if (item.length)
            text_list_take(out, xstrndup(item.data, item.length));
        text += length;
    }
}

MUST_CHECK static int check_location(char **location, const char *folder, struct error *err)
{
    if (strchr(*location, '*'))
        return error_set(err, ERROR_USAGE, "'%s' is a pattern: name the folder that holds them all",
                         *location);
    if (strstr(*location, " /") || strstr(*location, " s3") || strstr(*location, " file:"))
        return error_set(err, ERROR_USAGE, "'%s' looks like several locations: put commas between them",
                         *location);
    if (!strstr(*location, ":/")) {
        char *absolute = path_absolute(*location, folder);
        free(*location);
        *location = absolute;
    }
    return storage_check_uri(*location, err);
}

MUST_CHECK static int check_locations(char **out, const char *text, const char *folder, struct error *err)
{
    struct text_list locations = {0};
    value_split_locations(&locations, text);
    int rc = 0;
    for (size_t i = 0; i < locations.count && rc == 0; i++)
        rc = check_location(&locations.items[i], folder, err);
    if (rc == 0)
        *out = text_list_join(&locations, ", ");
    text_list_free(&locations);
    return rc;
}

int value_check(char **out, const struct setting *setting, const char *text, const char *folder,
                struct error *err)
{
    if (!*text) {
        *out = NULL;
        return setting->fallback ? error_set(err, ERROR_USAGE, "the value is missing") : 0;
    }
    switch (setting->type) {
    case SETTING_COUNT:
    case SETTING_SIZE:
    case SETTING_DURATION:
        return check_number(out, setting, text, err);
    case SETTING_FLAG:
        return check_flag(out, text, err);
    case SETTING_CHOICE:
        return check_choice(out, setting, text, err);
    case SETTING_LOCATIONS:
        return check_locations(out, text, folder, err);
    case SETTING_PATH:
        *out = path_absolute(text, folder);
        return 0;
    default:
        if (check_syntax(setting->type, text, err) < 0)
            return -1;
        *out = xstrdup(text);
        return 0;
    }
}
