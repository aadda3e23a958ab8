#include "measure/csv/csv_file.h"

#include "measure/support/allocate.h"
#include "measure/support/errors.h"

#include <csv.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    MAX_ROW_BYTES = 1 << 20
};

static const char byte_order_mark[] = "\xef\xbb\xbf";

struct csv_reader {
    FILE *file;
    const char *name;
    struct csv_parser parser;
    bool keeps_separator;
    long line_number;
    char line[MAX_ROW_BYTES + 2];
    char cell_text[MAX_ROW_BYTES + 2];
    size_t cell_text_bytes;
    char **cells;
    size_t cell_count;
    size_t cell_capacity;
    bool row_has_ended;
};

csv_reader *csv_reader_open(FILE *file, const char *name)
{
    csv_reader *reader = allocate(1, sizeof *reader);
    reader->file = file;
    reader->name = name;
    csv_init(&reader->parser, CSV_STRICT);
    csv_set_blk_size(&reader->parser, MAX_ROW_BYTES);
    return reader;
}

void csv_reader_close(csv_reader *reader)
{
    csv_free(&reader->parser);
    free(reader->cells);
    free(reader);
}

char csv_reader_keep_separator(csv_reader *reader)
{
    reader->keeps_separator = true;
    return (char)csv_get_delim(&reader->parser);
}

static bool is_space(char c)
{
    return c == ' ' || c == '\t' || c == '\n';
}

static bool is_no_break_space(const char *text)
{
    return text[0] == '\xc2' && text[1] == '\xa0';
}

static char *trim(char *text, char *end)
{
    while (is_space(*text) || is_no_break_space(text))
        text += is_space(*text) ? 1 : 2;
    while (end > text && (is_space(end[-1]) || (end - text >= 2 && is_no_break_space(end - 2))))
        end -= is_space(end[-1]) ? 1 : 2;
    *end = '\0';
    return text;
}

/* Whether a spreadsheet would run `text` as a formula. */
static bool is_formula(const char *text)
{
    if (!text[0] || !text[1] || !strchr("=+-@\t\r", text[0]))
        return false;
    char *end = NULL;
    (void)strtod(text, &end);
    return *end != '\0';
}

static void add_cell(void *text, size_t length, void *context)
{
    csv_reader *reader = context;
    char *cell = reader->cell_text + reader->cell_text_bytes;
    if (length)
        memcpy(cell, text, length);
    cell[length] = '\0';
    reader->cell_text_bytes += length + 1;
    if (reader->cell_count == reader->cell_capacity)
        reader->cells = grow(reader->cells, reader->cell_capacity++, sizeof *reader->cells);
    cell = trim(cell, cell + length);
    reader->cells[reader->cell_count++] = cell + (cell[0] == '\'' && is_formula(cell + 1));
}

static void end_row(int terminator, void *context)
{
    (void)terminator;
    ((csv_reader *)context)->row_has_ended = true;
}

/* Reads a line that ends in LF, CRLF or CR, and stores it with LF. At end of file it stores "".
 * `row_bytes` of its row have come before it. */
static bool read_line(csv_reader *reader, size_t row_bytes, model_error *error)
{
    size_t length = 0;
    int c = 0;
    while (row_bytes + length <= MAX_ROW_BYTES && (c = getc_unlocked(reader->file)) != EOF &&
           c != '\n' && c != '\r' && c != '\0')
        reader->line[length++] = (char)c;
    if (row_bytes + length > MAX_ROW_BYTES)
        return error_set(error, "the row is longer than 1 MiB; is a quote left open?");
    const char *cause = reader->line_number == 0 ? why_not_text(reader->line, length) : NULL;
    if (cause || c == '\0')
        return error_set(error, "%s",
                         cause ? cause : "the file is UTF-16 or binary; save it as CSV UTF-8");
    if (ferror(reader->file))
        return error_set(error, "%s", strerror(errno));
    int next = c == '\r' ? getc_unlocked(reader->file) : '\n';
    if (next != '\n')
        ungetc(next, reader->file);
    if (c != EOF || length > 0)
        reader->line[length++] = '\n';
    reader->line[length] = '\0';
    reader->line_number++;
    return true;
}

static unsigned char commonest_separator(const char *line)
{
    size_t commas = 0, semicolons = 0, tabs = 0;
    bool is_quoted = false;
    for (const char *c = line; *c; c++) {
        is_quoted ^= *c == '"';
        commas += !is_quoted && *c == ',';
        semicolons += !is_quoted && *c == ';';
        tabs += !is_quoted && *c == '\t';
    }
    if (tabs > commas && tabs > semicolons)
        return '\t';
    return semicolons > commas ? ';' : ',';
}

/* Returns the part of a row's first line that holds cells. */
static const char *start_row(csv_reader *reader)
{
    const char *text = reader->line;
    if (strncmp(text, byte_order_mark, 3) == 0)
        text += 3;
    const char *indented = text + strspn(text, " ");
    if (strncmp(indented, "```", 3) == 0 || strncmp(indented, "~~~", 3) == 0) /* a Markdown fence */
        return "";
    if (strncasecmp(text, "sep=", 4) == 0 && text[4] != '\n') {
        csv_set_delim(&reader->parser, (unsigned char)text[4]);
        reader->keeps_separator = true;
        return "";
    }
    if (!reader->keeps_separator)
        csv_set_delim(&reader->parser, commonest_separator(text));
    return text;
}

/* Reads one row, which may be blank. A quoted cell may span lines. */
static bool read_row(csv_reader *reader, bool *at_end, model_error *error)
{
    reader->cell_count = reader->cell_text_bytes = 0;
    reader->row_has_ended = false;
    for (size_t row_bytes = 0; !reader->row_has_ended;) {
        if (!read_line(reader, row_bytes, error))
            return false;
        *at_end = !reader->line[0];
        if (*at_end)
            return row_bytes == 0 || error_set(error, "a quote is never closed");
        const char *text = row_bytes ? reader->line : start_row(reader);
        if (row_bytes == 0 && !text[strspn(text, " \t\n")])
            return true;
        size_t length = strlen(text);
        if (csv_parse(&reader->parser, text, length, add_cell, end_row, reader) != length)
            return error_set(error, "a stray quote; quote the whole cell, and double those in it");
        row_bytes += length;
    }
    return true;
}

/* A row that starts with '#' and has other cells is data: a run may well be called "#1". */
static bool holds_data(const csv_reader *reader)
{
    for (size_t i = 0; i < reader->cell_count; i++)
        if (reader->cells[i][0] && (i > 0 || reader->cells[i][0] != '#'))
            return true;
    return false;
}

bool csv_reader_next(csv_reader *reader, csv_row *row, model_error *error)
{
    bool at_end = false;
    row->file = reader->name;
    do {
        row->line = reader->line_number + 1;
        if (!read_row(reader, &at_end, error))
            return error_prefix(error, "%s:%ld: ", reader->name, row->line);
    } while (!at_end && !holds_data(reader));
    row->cells = reader->cells;
    row->count = reader->cell_count;
    return true;
}

static void write_as_text(FILE *out, const char *formula)
{
    char *guarded = allocate(strlen(formula) + 2, 1);
    sprintf(guarded, "'%s", formula);
    csv_fwrite(out, guarded, strlen(guarded));
    free(guarded);
}

void csv_write_cell(FILE *out, size_t column, const char *text)
{
    if (column > 0)
        putc_unlocked(',', out);
    if (!text[0])
        return;
    if (is_formula(text))
        write_as_text(out, text);
    else if (strpbrk(text, ",;\"\t\r\n"))
        csv_fwrite(out, text, strlen(text));
    else
        while (*text)
            putc_unlocked(*text++, out);
}
