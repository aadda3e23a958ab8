#include "measure/csv/csv_writer.h"

#include "measure/support/allocate.h"

#include <csv.h>
#include <stdlib.h>
#include <string.h>

bool csv_is_formula(const char *text)
{
    if (!text[0] || !text[1] || !strchr("=+-@\t\r", text[0]))
        return false;
    char *end = NULL;
    (void)strtod(text, &end);
    return *end != '\0';
}

static void write_as_text(FILE *out, const char *formula)
{
    size_t length = strlen(formula);
    char *guarded = allocate(length + 2, 1);
    guarded[0] = '\'';
    memcpy(guarded + 1, formula, length + 1);
    csv_fwrite(out, guarded, length + 1);
    free(guarded);
}

void csv_write_cell(FILE *out, size_t column, const char *text)
{
    if (column > 0)
        putc_unlocked(',', out);
    if (!text[0])
        return;
    if (csv_is_formula(text))
        write_as_text(out, text);
    else if (strpbrk(text, ",;\"\t\r\n"))
        csv_fwrite(out, text, strlen(text));
    else
        while (*text)
            putc_unlocked(*text++, out);
}
