/* Numbers to and from text, whatever the locale. */
#ifndef FLINTOP_PLUGINS_NUMBER_H
#define FLINTOP_PLUGINS_NUMBER_H

#include "core/base/slice.h"

typedef __int128 decimal_digits; /* a decimal without its point: 38 digits fit */

enum number_result {
    NUMBER_OK,
    NUMBER_MALFORMED,
    NUMBER_OUT_OF_RANGE,
};

/* A fraction of zeroes is allowed, as spreadsheets write one. */
enum number_result number_parse_integer(int64_t *out, struct slice text, int64_t largest);
/* `single` rounds to a float. */
enum number_result number_parse_real(double *out, struct slice text, bool single);
/* Rounds half up, as Spark does. */
enum number_result number_parse_decimal(decimal_digits *out, struct slice text, int precision, int scale);

void number_print_integer(struct buffer *out, int64_t number);
/* The shortest digits that read back the same, laid out as Java does: 100.0, 1.0E10. */
void number_print_real(struct buffer *out, double number, bool single);
void number_print_decimal(struct buffer *out, decimal_digits number, int scale);

#endif
