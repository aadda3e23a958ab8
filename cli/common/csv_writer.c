#include "csv_writer.h"

#include "allocate.h"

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

void csv_write_cell(FILE *out, size_t column, const char *text)
{
    if (column > 0)
        putc(',', out);
    if (csv_is_formula(text)) {
        char *guarded = allocate(strlen(text) + 2, 1);
        guarded[0] = '\'';
        memcpy(guarded + 1, text, strlen(text) + 1);
        csv_fwrite(out, guarded, strlen(guarded));
        free(guarded);
    } else if (strpbrk(text, ",;\"\t\r\n")) {
        csv_fwrite(out, text, strlen(text));
    } else {
        fputs(text, out);
    }
}
