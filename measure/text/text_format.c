#include "measure/text/text_format.h"

#include "measure/support/allocate.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct format_scan {
    input_file *input;
    const text_format *const *formats;
    void **states;
    size_t count;
    size_t current; /* the index of the format that took the latest line */
    bool recognised;
    void *target;
} format_scan;

static bool offer_line(const text_line *line, void *context)
{
    format_scan *scan = context;
    if (line->too_long) {
        input_warn(scan->input, line->number, "skipped a line longer than the limit of 1 MiB");
        return true;
    }
    size_t index = scan->current;
    do {
        if (scan->formats[index]->read_line(scan->states[index], line, scan->target)) {
            scan->current = index;
            scan->recognised = true;
            break;
        }
        index = index + 1 < scan->count ? index + 1 : 0;
    } while (index != scan->current);
    return !scan->input->failed;
}

const text_format *formats_read(input_file *input, const text_format *const *formats, size_t count,
                                void *target)
{
    format_scan scan = {.input = input, .formats = formats, .count = count, .target = target};
    scan.states = allocate(count, sizeof *scan.states);
    for (size_t i = 0; i < count; i++)
        scan.states[i] = allocate(1, formats[i]->state_bytes);
    rewind(input->stream);
    if (!read_lines(input->stream, offer_line, &scan))
        input_fail(input, 0, "%s", strerror(errno));
    for (size_t i = 0; i < count; i++) {
        if (formats[i]->finish != NULL)
            formats[i]->finish(scan.states[i], target);
        free(scan.states[i]);
    }
    free(scan.states);
    return scan.recognised ? formats[scan.current] : NULL;
}
