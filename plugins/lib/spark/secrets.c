#include "lib/spark/secrets.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"

/* Blanking out every "1" would only spoil the text. */
#define SHORTEST_SECRET 3
#define SHORTEST_STUMP 4
/* Three layers of quoting put seven before a quote. */
#define MOST_BACKSLASHES 8
#define SPACES " \t\r\n"
#define QUOTES "\"'\\"
#define KEY_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"

/* A key that has one of these, in any case, holds a secret. */
static const char *const marks[] = {"password",   "passwd", "pwd",       "passphrase",
                                    "secret",     "token",  "accesskey", "access.key",
                                    "access_key", "apikey", "api.key",   "api_key"};

/* The text being searched, and what to do with each secret in it. */
struct search {
    const char *text;
    char *blanked; /* a copy of `text` to overwrite; or NULL, and then `found` is added to */
    struct text_list *found;
};

static void take(const struct search *search, const char *at, size_t length)
{
    while (length && strchr(QUOTES SPACES, at[length - 1]))
        length--;
    char *value = xstrndup(at, length);
    /* As in spark.security.token.enabled. */
    bool is_secret = length >= SHORTEST_SECRET && !text_equal(value, "true") && !text_equal(value, "false");

    if (is_secret && search->blanked)
        memset(search->blanked + (at - search->text), '*', length);
    else if (is_secret && !text_list_has(search->found, value))
        text_list_add(search->found, value);
    free(value);
}

/* The SQL plugin does not quote a password, so in a job's options it may go on up to the next one. */
static size_t length_to_option(const char *at)
{
    size_t length = 0;

    while (at[length] && !(isspace((unsigned char)at[length]) && text_has_prefix(at + length + 1, "--")))
        length++;
    return length;
}

/* Whole, and line by line, since a logger may put its prefix between the lines. */
static void take_lines(const struct search *search, const char *at, size_t length)
{
    take(search, at, length);
    for (size_t done = 0, line; done < length; done += line + 1) {
        line = strcspn(at + done, "\n");
        take(search, at + done, line < length - done ? line : length - done);
    }
}

/* Where a value ends depends on who reads it, so each reading is taken. Returns the end of the plainest. */
static const char *take_value(const struct search *search, const char *at)
{
    at += strspn(at, QUOTES);
    if (!search->blanked) {
        size_t longest = length_to_option(at), quoted = strcspn(at, "\"'");
        take_lines(search, at, longest);
        take(search, at, quoted < longest ? quoted : longest);
        take(search, at, strcspn(at, SPACES));
    }
    /* JDBC has braces round a value with a semicolon. */
    if (*at == '{' || at[-1] == '"' || at[-1] == '\'') {
        const char ends[] = {(char)(*at == '{' ? '}' : at[-1]), '\n', '\0'};
        at += *at == '{';
        take(search, at, strcspn(at, ends));
    }
    size_t length = strcspn(at, SPACES ";&\"'");
    take(search, at, length);
    return at + length;
}

/* KEY=VALUE, among options or in a URL. */
static void find_assignments(const struct search *search, const char *mark)
{
    for (const char *at = search->text; (at = strcasestr(at, mark));) {
        at += strspn(at, KEY_LETTERS);
        if (*at == '=')
            at = take_value(search, at + 1);
    }
}

/* USER, `separator`, the password and '@', after `opening` and before any of `ends`. */
static void find_logins(const struct search *search, const char *opening, char separator, const char *ends)
{
    for (const char *at = search->text; (at = strstr(at, opening));) {
        at += strlen(opening);
        size_t length = strcspn(at, ends);
        const char *before = memchr(at, separator, length), *after = memrchr(at, '@', length);
        if (before && after && before < after)
            take(search, before + 1, (size_t)(after - before - 1));
        at += length;
    }
}

static void find_in_text(const struct search *search)
{
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        find_assignments(search, marks[i]);
    find_logins(search, "://", ':', SPACES "/");
    find_logins(search, "jdbc:oracle:thin:", '/', SPACES);
}

static bool is_secret_key(const char *key)
{
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (strcasestr(key, marks[i]))
            return true;
    return false;
}

/* NOLINTNEXTLINE(misc-no-recursion): jansson limits the depth of what it parses */
static void find_in_json(struct text_list *found, const char *key, json_t *value)
{
    const struct search search = {.text = json_string_value(value), .found = found};

    if (search.text && is_secret_key(key))
        take_lines(&search, search.text, strlen(search.text));
    if (search.text)
        find_in_text(&search);
    for (size_t i = 0; i < json_array_size(value); i++)
        find_in_json(found, "", json_array_get(value, i));
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        find_in_json(found, json_object_iter_key(at), json_object_iter_value(at));
}

/* What some bytes stand for, once an escape of Java, JSON, a shell or a URL is undone. */
struct unescaped {
    char text[5];
    size_t spelled; /* how many bytes that took */
};

static bool read_hex(uint32_t *out, const char *at, size_t digits)
{
    char copy[5] = "";

    for (size_t i = 0; i < digits; i++)
        if (!isxdigit((unsigned char)(copy[i] = at[i])))
            return false;
    *out = (uint32_t)strtoul(copy, NULL, 16);
    return *out != 0;
}

/* All white space is alike, and so is the '+' that a URL has for it. */
static struct unescaped unescape(const char *at)
{
    size_t slashes = 0;
    uint32_t code = 0;

    while (at[slashes] == '\\' && at[slashes + 1] && slashes < MOST_BACKSLASHES)
        slashes++;
    struct unescaped read = {{at[slashes]}, slashes + 1};
    if (slashes && at[slashes] == 'u' && read_hex(&code, at + slashes + 1, 4)) {
        text_encode_utf8(read.text, code);
        read.spelled += 4;
    } else if (slashes && strchr("nrt", at[slashes])) {
        read.text[0] = ' ';
    } else if (at[slashes] == '%' && read_hex(&code, at + slashes + 1, 2)) {
        read.text[0] = (char)code;
        read.spelled += 2;
    }
    if (isspace((unsigned char)read.text[0]) || read.text[0] == '+')
        read.text[0] = ' ';
    return read;
}

/* Steps both past one character, if they agree on it. Either may have it escaped. */
static bool step_both(const char **text, const char **secret)
{
    struct unescaped said = unescape(*text), wanted = unescape(*secret);

    if (strcmp(said.text, wanted.text) == 0) {
        *secret += wanted.spelled;
    } else if (text_has_prefix(*secret, said.text)) {
        *secret += strlen(said.text);
    } else if (text_has_prefix(*text, wanted.text) || **text == **secret) {
        bool plain = **text == **secret;
        said.spelled = plain ? 1 : strlen(wanted.text);
        *secret += plain ? 1 : wanted.spelled;
    } else {
        return false;
    }
    *text += said.spelled;
    return true;
}

/* Whoever shortens a message stops anywhere, and may add dots. */
static bool is_cut(const char *at)
{
    return !*at || *at == '\n' || *at == '\r' || text_has_prefix(at, "...") || text_has_prefix(at, "\u2026");
}

/* How many bytes at the start of `text` spell the secret, or as much of it as comes before a cut. */
static size_t match(const char *text, const char *secret)
{
    const char *at = text, *left = secret;
    size_t stump = 0;

    while (*at && *left && step_both(&at, &left))
        if (left - secret >= SHORTEST_STUMP && is_cut(at))
            stump = (size_t)(at - text);
    return *left ? stump : (size_t)(at - text);
}

static void blank_out(const struct search *search, const char *secret)
{
    const char firsts[] = {*secret, unescape(secret).text[0], '\\', '%', '+', '\0'};

    for (const char *at = search->text; (at = strpbrk(at, firsts));) {
        size_t length = match(at, secret);
        memset(search->blanked + (at - search->text), '*', length);
        at += length ? length : 1;
    }
}

/* A copy is searched, since one secret may be part of another. */
void secrets_hide(char *text, const json_t *settings)
{
    struct text_list secrets = {0};
    char *original = xstrdup(text);
    const struct search search = {.text = original, .blanked = text};

    find_in_json(&secrets, "", (json_t *)settings);
    for (size_t i = 0; i < secrets.count; i++)
        blank_out(&search, secrets.items[i]);
    find_in_text(&search);
    text_list_free(&secrets);
    free(original);
}
