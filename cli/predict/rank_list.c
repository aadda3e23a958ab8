/* Reads --rank-list: numbers and ranges FIRST-LAST:STEP. */
#include "members.h"

#include "measure/support/allocate.h"
#include "measure/support/errors.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef struct rank_range {
    long first;
    long last;
    long step;
} rank_range;

static bool read_number(const char **text, long *number)
{
    *text += strspn(*text, " ");
    if (!isdigit((unsigned char)**text))
        return false;
    char *end = NULL;
    *number = strtol(*text, &end, 10);
    *text = end + strspn(end, " ");
    return *number < INT_MAX;
}

/* Reads the number after `sign`, if that comes next. */
static bool read_optional(const char **text, char sign, long *number)
{
    if (**text != sign)
        return true;
    ++*text;
    return read_number(text, number);
}

static bool read_range(const char **text, rank_range *range)
{
    if (!read_number(text, &range->first))
        return false;
    range->last = range->first;
    range->step = 1;
    return read_optional(text, '-', &range->last) && read_optional(text, ':', &range->step) &&
           range->last >= range->first && range->step > 0;
}

bool rank_list_parse(const char *text, int **accelerators, int *count, model_error *error)
{
    static const char separators[] = ", \t\r\n[]";
    *count = 0;
    for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
        const char *start = text;
        rank_range range;
        if (!read_range(&text, &range))
            return error_set(error, "cannot read '%.20s'; write a list such as 0-3,8,16-64:8",
                             start);
        if ((range.last - range.first) / range.step >= MODEL_MAX_RANKS - *count)
            return error_set(error, "more than %d ranks", MODEL_MAX_RANKS);
        for (long rank = range.first; rank <= range.last; rank += range.step) {
            *accelerators = grow(*accelerators, (size_t)*count, sizeof **accelerators);
            (*accelerators)[(*count)++] = (int)rank;
        }
    }
    return *count > 0 || error_set(error, "the list is empty");
}
