#include "lib/values/calendar.h"

#include <stdlib.h>
#include <strings.h>

enum part {
    YEAR,
    MONTH,
    DAY,
    HOUR,
    MINUTE,
    SECOND,
    MICRO,
    CLOCK_HOUR,
    AFTERNOON,
    WEEKDAY,
    OFFSET,
    PARTS
};

enum {
    DAYS_PER_ERA = 146097,
    DAYS_TO_1970 = 719468
};

struct letter {
    const char *spellings;
    enum part part;
    int longest;
};

/* One step of a pattern: a run of one letter, or literal text. */
struct token {
    const struct letter *letter;
    struct slice text;
    bool quoted, unknown;
};

static inline bool token_is_bracket(struct token token, char bracket)
{
    return !token.quoted && token.text.data[0] == bracket;
}

/* Each ends with NULL. The week starts on the day that 1970 did. */
static const char *const calendar_months[] = {"January",  "February", "March",  "April",     "May",
                                              "June",     "July",     "August", "September", "October",
                                              "November", "December", NULL};
static const char *const calendar_weekdays[] = {"Thursday", "Friday",  "Saturday",  "Sunday",
                                                "Monday",   "Tuesday", "Wednesday", NULL};
static const char *const calendar_halves[] = {"AM", "PM", NULL};

static const struct letter letters[] = {
    {"yu", YEAR, 4},      {"ML", MONTH, 4},  {"d", DAY, 2},       {"H", HOUR, 2},
    {"h", CLOCK_HOUR, 2}, {"m", MINUTE, 2},  {"s", SECOND, 2},    {"S", MICRO, 9},
    {"a", AFTERNOON, 1},  {"E", WEEKDAY, 4}, {"XxZz", OFFSET, 5},
};

/* `quoted` says whether the pattern is inside '...', and is kept up to date. */
static struct token pattern_next_token(const char **pattern, bool *quoted)
{
    const char *at = *pattern;
    struct token token = {.text = {at, 1}, .quoted = *quoted};
    *pattern = at + 1;
    if (at[0] == '\'') {
        token.quoted = true;
        if (at[1] == '\'') {
            *pattern = at + 2;
        } else {
            *quoted = !*quoted;
            token.text.length = 0;
        }
    } else if (!*quoted && (at[0] | 0x20) >= 'a' && (at[0] | 0x20) <= 'z') {
        while (at[token.text.length] == at[0])
            token.text.length++;
        *pattern = at + token.text.length;
        for (size_t i = 0; i < COUNT_OF(letters) && !token.letter; i++)
            if (strchr(letters[i].spellings, at[0]) && (int)token.text.length <= letters[i].longest)
                token.letter = &letters[i];
        token.unknown = !token.letter;
    }
    return token;
}

struct slice calendar_check_pattern(const char *pattern)
{
    struct slice found[PARTS] = {0};
    bool quoted = false;
    int depth = 0;
    while (*pattern) {
        struct token token = pattern_next_token(&pattern, &quoted);
        depth += token_is_bracket(token, '[') - token_is_bracket(token, ']');
        if (token.unknown || depth < 0 || depth > 8)
            return token.text;
        if (token.letter)
            found[token.letter->part] = token.text;
    }
    if (quoted || depth)
        return slice_of(quoted ? "'" : "[");
    if (found[DAY].length && !found[MONTH].length)
        return found[DAY]; /* dd/mm/yyyy would put every day in January */
    return found[CLOCK_HOUR].length && !found[AFTERNOON].length ? found[CLOCK_HOUR] : slice_of("");
}

/* A text being read, and what it has said so far. */
struct reading {
    const char *at, *end;
    int parts[PARTS];
    unsigned said; /* a bit for each part that a pattern has read */
    bool has_offset;
};

static inline int64_t days_since_1970(int year, int month, int day)
{
    /* Years run from March, so that the leap day comes last; one era is added to stay positive. */
    unsigned years = (unsigned)(year + 400 - (month <= 2)), from_march = (unsigned)(month + 9) % 12;
    unsigned days = years * 365 + years / 4 - years / 100 + years / 400 + (153 * from_march + 2) / 5;
    return (int64_t)days + day - 1 - DAYS_PER_ERA - DAYS_TO_1970;
}

static inline bool is_date(int year, int month, int day)
{
    static const int lengths[] = {31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    if (month < 1 || month > 12 || day < 1 || day > lengths[month - 1])
        return false;
    return month != 2 || day != 29 || (year % 4 == 0 && (year % 100 || year % 400 == 0));
}

static bool join(struct wall_time *out, const struct reading *reading)
{
    const int *parts = reading->parts;
    int year = parts[YEAR], month = parts[MONTH], day = parts[DAY], hour = parts[HOUR];
    if (!is_date(year, month, day) || parts[CLOCK_HOUR] > 12)
        return false;
    if (parts[CLOCK_HOUR] >= 0)
        hour = parts[CLOCK_HOUR] % 12 + 12 * parts[AFTERNOON];
    else if (reading->said & 1U << HOUR && reading->said & 1U << AFTERNOON && hour / 12 != parts[AFTERNOON])
        return false;
    if (hour > 23 || parts[MINUTE] > 59 || parts[SECOND] > 59)
        return false;
    int64_t seconds = (hour * 60 + parts[MINUTE]) * 60 + parts[SECOND];
    out->micros =
        days_since_1970(year, month, day) * MICROS_PER_DAY + seconds * MICROS_PER_SECOND + parts[MICRO];
    out->offset_seconds = parts[OFFSET];
    out->has_offset = reading->has_offset;
    return true;
}

static inline bool take(struct reading *reading, char c)
{
    if (reading->at == reading->end || *reading->at != c)
        return false;
    reading->at++;
    return true;
}

static bool take_word(struct reading *reading, const char *word, size_t length)
{
    if ((size_t)(reading->end - reading->at) < length || strncasecmp(reading->at, word, length) != 0)
        return false;
    reading->at += length;
    return true;
}

static inline bool take_number(struct reading *reading, int *out, int fewest, int most)
{
    const char *at = reading->at;
    int count = 0, number = 0;
    for (; count < most && at < reading->end && *at >= '0' && *at <= '9'; count++)
        number = number * 10 + (*at++ - '0');
    reading->at = at;
    *out = number;
    return count >= fewest;
}

static bool take_fraction(struct reading *reading, int most)
{
    const char *first = reading->at;
    int nanos = 0;
    if (!take_number(reading, &nanos, 1, most))
        return false;
    for (ptrdiff_t count = reading->at - first; count < 9; count++)
        nanos *= 10;
    reading->parts[MICRO] = nanos / 1000;
    return true;
}

static bool take_offset(struct reading *reading)
{
    reading->has_offset = true;
    if (take(reading, 'Z') || take(reading, 'z'))
        return true;
    bool named = take_word(reading, "UTC", 3) || take_word(reading, "GMT", 3);
    bool behind = take(reading, '-');
    if (!behind && !take(reading, '+'))
        return named;
    int hours = 0, minutes = 0;
    if (!take_number(reading, &hours, 1, 2))
        return false;
    const char *after_hours = reading->at;
    take(reading, ':');
    if (!take_number(reading, &minutes, 2, 2)) {
        reading->at = after_hours;
        minutes = 0;
    }
    reading->parts[OFFSET] = (hours * 60 + minutes) * (behind ? -60 : 60);
    return minutes < 60 && hours * 60 + minutes <= 18 * 60;
}

/* In full or by its first three letters. */
static bool take_name(struct reading *reading, int *out, const char *const *names, int first)
{
    for (int i = 0; names[i]; i++) {
        if (take_word(reading, names[i], strlen(names[i])) ||
            take_word(reading, names[i], strnlen(names[i], 3))) {
            *out = first + i;
            return true;
        }
    }
    return false;
}

static bool take_iso(struct reading *reading)
{
    int *parts = reading->parts;
    if (!take_number(reading, &parts[YEAR], 4, 4) || !take(reading, '-') ||
        !take_number(reading, &parts[MONTH], 1, 2) || !take(reading, '-') ||
        !take_number(reading, &parts[DAY], 1, 2))
        return false;
    if (!take(reading, ' ') && !take(reading, 'T') && !take(reading, 't'))
        return true;
    if (!take_number(reading, &parts[HOUR], 1, 2) || !take(reading, ':') ||
        !take_number(reading, &parts[MINUTE], 2, 2))
        return false;
    if (take(reading, ':')) {
        if (!take_number(reading, &parts[SECOND], 2, 2))
            return false;
        if ((take(reading, '.') || take(reading, ',')) && !take_fraction(reading, 9))
            return false;
    }
    if (reading->at == reading->end)
        return true;
    take(reading, ' ');
    return take_offset(reading);
}

static bool take_part(struct reading *reading, struct token token)
{
    int width = (int)token.text.length, *part = &reading->parts[token.letter->part];
    switch (token.letter->part) {
    case YEAR:
        if (!take_number(reading, part, width == 2 ? 2 : 4, width == 2 ? 2 : 4))
            return false;
        *part += width == 2 ? 2000 : 0;
        return true;
    case MICRO:
        return take_fraction(reading, width);
    case OFFSET:
        return take_offset(reading);
    case AFTERNOON:
        return take_name(reading, part, calendar_halves, 0);
    case WEEKDAY:
        return take_name(reading, part, calendar_weekdays, 0);
    default:
        return width > 2 ? take_name(reading, part, calendar_months, 1)
                         : take_number(reading, part, width, 2);
    }
}

/* A part that comes twice, as in the mistaken yyyy-MM-dd HH:MM, must agree with itself. */
static bool take_token(struct reading *reading, struct token token)
{
    if (!token.letter)
        return take_word(reading, token.text.data, token.text.length);
    enum part part = token.letter->part;
    int earlier = reading->parts[part];
    bool repeated = reading->said & 1U << part;
    reading->said |= 1U << part;
    return take_part(reading, token) && (!repeated || reading->parts[part] == earlier);
}

/* Reads up to the pattern's end or the bracket that closes this section. An optional section that does not
 * match takes nothing. */
static bool take_section(struct reading *reading, const char **pattern)
{
    bool matches = true, quoted = false;
    while (**pattern) {
        struct token token = pattern_next_token(pattern, &quoted);
        if (token_is_bracket(token, ']'))
            break;
        if (token_is_bracket(token, '[')) {
            struct reading attempt = *reading;
            if (take_section(&attempt, pattern))
                *reading = attempt;
        } else {
            matches = matches && take_token(reading, token);
        }
    }
    return matches;
}

/* The usual shape, 2024-12-31 23:59:59[.999][Z], has a fast path. False leaves it to take_iso. */
static inline bool parse_usual(struct wall_time *out, struct slice text)
{
    enum {
        WHOLE_SECONDS = 19
    };
    uint64_t date = 0, middle = 0;
    int64_t clock = 0;
    if (text.length < WHOLE_SECONDS || (text.data[10] != ' ' && text.data[10] != 'T') ||
        !calendar_take_eight(&date, text.data, "0000-00-") ||
        !calendar_take_eight(&middle, text.data + 2, "00-00-00") ||
        !calendar_parse_clock(&clock, text.data + 11))
        return false;
    int year = calendar_pair_at(date, 0) * 100 + calendar_pair_at(date, 2), month = calendar_pair_at(date, 5),
        day = calendar_pair_at(middle, 6);
    if (!is_date(year, month, day))
        return false;
    *out = (struct wall_time){.micros = days_since_1970(year, month, day) * MICROS_PER_DAY + clock,
                              .has_offset = text.data[text.length - 1] == 'Z'};
    size_t at = WHOLE_SECONDS, end = text.length - out->has_offset;
    if (at == end)
        return true;
    if (text.data[at++] != '.' || at == end)
        return false;
    for (int64_t unit = MICROS_PER_SECOND / 10;
         unit && at < end && text.data[at] >= '0' && text.data[at] <= '9'; unit /= 10)
        out->micros += unit * (text.data[at++] - '0');
    return at == end;
}

__attribute__((noinline)) static bool parse_any(struct wall_time *out, struct slice text, const char *pattern)
{
    struct reading reading = {
        .at = text.data,
        .end = text.data + text.length,
        .parts = {[YEAR] = 1970, [MONTH] = 1, [DAY] = 1, [CLOCK_HOUR] = -1},
    };
    bool matches = pattern ? take_section(&reading, &pattern) : take_iso(&reading);
    return matches && reading.at == reading.end && join(out, &reading);
}

bool calendar_parse(struct wall_time *out, struct slice text, const char *pattern)
{
    return (!pattern && parse_usual(out, text)) || parse_any(out, text, pattern);
}

bool calendar_parse_offset(int *seconds, struct slice text)
{
    struct reading reading = {.at = text.data, .end = text.data + text.length};
    take_word(&reading, "Etc/", slice_is(text, "Etc/UTC") ? 4 : 0);
    bool matches = take_offset(&reading) && reading.at == reading.end;
    *seconds = reading.parts[OFFSET];
    return matches;
}

static void split(int parts[PARTS], int64_t micros)
{
    int64_t days = calendar_day_of(micros), rest = micros - days * MICROS_PER_DAY;
    int64_t quarters = 4 * (days + DAYS_TO_1970 + DAYS_PER_ERA) + 3;
    int64_t in_century = quarters % DAYS_PER_ERA / 4 * 4 + 3;
    int fifths = (int)(in_century % 1461 / 4 * 5 + 2), seconds = (int)(rest / MICROS_PER_SECOND);
    parts[MONTH] = (fifths / 153 + 2) % 12 + 1;
    parts[YEAR] = (int)(quarters / DAYS_PER_ERA * 100 + in_century / 1461) - 400 + (parts[MONTH] <= 2);
    parts[DAY] = fifths % 153 / 5 + 1;
    parts[WEEKDAY] = (int)((days % 7 + 7) % 7);
    parts[HOUR] = seconds / 3600;
    parts[CLOCK_HOUR] = (parts[HOUR] + 11) % 12 + 1;
    parts[AFTERNOON] = parts[HOUR] / 12;
    parts[MINUTE] = seconds / 60 % 60;
    parts[SECOND] = seconds % 60;
    parts[MICRO] = (int)(rest % MICROS_PER_SECOND);
}

static void print_offset(struct buffer *out, int seconds, struct slice letters_used)
{
    char letter = letters_used.data[0];
    if (!seconds && (letter == 'X' || letter == 'z')) {
        buffer_add(out, letter == 'X' ? "Z" : "UTC");
        return;
    }
    buffer_add_char(out, seconds < 0 ? '-' : '+');
    buffer_add_digits(out, (uint64_t)abs(seconds) / 3600, 2);
    if (letters_used.length == 5 || (letters_used.length == 3 && letter != 'Z'))
        buffer_add_char(out, ':');
    buffer_add_digits(out, (uint64_t)abs(seconds) / 60 % 60, 2);
}

static void print_token(struct buffer *out, struct token token, const int parts[PARTS])
{
    enum part part = token.letter->part;
    int width = (int)token.text.length, number = parts[part];
    if (part == OFFSET) {
        print_offset(out, number, token.text);
    } else if (part == MICRO) {
        buffer_add_digits(out, (uint64_t)number * 1000, 9);
        buffer_set_length(out, out->length - (size_t)(9 - width));
    } else if (part == AFTERNOON) {
        buffer_add(out, calendar_halves[number]);
    } else if (part == WEEKDAY || (part == MONTH && width > 2)) {
        const char *name = part == MONTH ? calendar_months[number - 1] : calendar_weekdays[number];
        buffer_append(out, name, width == 4 ? strlen(name) : 3);
    } else {
        buffer_add_digits(out, (uint64_t)(width == 2 ? number % 100 : number), width);
    }
}

void calendar_print(struct buffer *out, struct wall_time time, const char *pattern)
{
    int parts[PARTS] = {[OFFSET] = time.offset_seconds};
    split(parts, time.micros);
    for (bool quoted = false; *pattern;) {
        struct token token = pattern_next_token(&pattern, &quoted);
        if (token.letter)
            print_token(out, token, parts);
        else if (!token_is_bracket(token, '[') && !token_is_bracket(token, ']'))
            buffer_append(out, token.text.data, token.text.length);
    }
}

/* Fills the zeroes of `layout`, run by run, with the parts from YEAR to `last`. */
static void print_fixed(struct buffer *out, int64_t micros, struct slice layout, enum part last)
{
    static const int ends[] = {4, 7, 10, 13, 16, 19, 26};
    int parts[PARTS];
    split(parts, micros);
    char *text = buffer_reserve(out, layout.length);
    buffer_append(out, layout.data, layout.length);
    for (int part = YEAR; part <= (int)last; part++)
        for (int number = parts[part], at = ends[part]; number > 0; number /= 10)
            text[--at] = (char)('0' + number % 10);
}

void calendar_print_date(struct buffer *out, int64_t days)
{
    print_fixed(out, days * MICROS_PER_DAY, slice_of("0000-00-00"), DAY);
}

void calendar_print_timestamp(struct buffer *out, int64_t micros)
{
    print_fixed(out, micros, slice_of("0000-00-00T00:00:00.000000+0000"), MICRO);
}
