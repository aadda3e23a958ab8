/* `flitwise show`: one system, link, accelerator or library. */
#include "commands.h"

#include "common/messages.h"
#include "common/systems.h"
#include "common/table.h"
#include "entry.h"
#include "measure/support/allocate.h"

#include <stdlib.h>
#include <string.h>

typedef struct show_flags {
    const char *kind;
    const char *format;
    option_values settings;
    bool all;
} show_flags;

static void ignore_parameter(const model_parameter *parameter, void *context)
{
    (void)parameter;
    (void)context;
}

static bool refuse_unknown(const char *name, model_error *error)
{
    const char **names = NULL;
    size_t count = 0;
    for (model_part part = MODEL_PART_SYSTEM; model_stock_name(part, 0); part++) {
        for (size_t i = 0; model_stock_name(part, i); i++) {
            names = grow(names, count, sizeof *names);
            names[count++] = model_stock_name(part, i);
        }
    }
    const char *nearest = model_nearest_word(name, names, count);
    free(names);
    error_set(error, "no system, link, accelerator or library is called '%.80s'; ", name);
    return nearest ? error_append(error, "did you mean '%s'?", nearest)
                   : error_append(error, "see `flitwise list`");
}

/* Tries `name` as a system, a link and so on, and takes the first kind that opens. If it exists but
 * opens as none, the error is that of the first attempt that found it. */
static bool find_part(const char *name, model_part *part, model_error *error)
{
    bool exists = false;
    for (*part = MODEL_PART_SYSTEM; model_stock_name(*part, 0); ++*part) {
        model_status status =
            model_part_visit(*part, name, ignore_parameter, NULL, exists ? NULL : error);
        if (status == MODEL_OK)
            return true;
        exists = exists || status != MODEL_ERROR_NOT_FOUND || strpbrk(name, "/.");
    }
    return !exists && refuse_unknown(name, error);
}

static void print_entry_data(const entry *shown, output_format format)
{
    static const table_column parameter_columns[] = {
        {.key = "name"},     {.key = "text"},   {.key = "value"},  {.key = "unit"},
        {.key = "standing"}, {.key = "source"}, {.key = "origin"}, {.key = "help"},
    };
    json_t *document = entry_json(shown);
    if (format == FORMAT_JSON)
        json_print(stdout, document);
    else
        table_print(stdout, format, parameter_columns, COUNT_OF(parameter_columns),
                    json_object_get(document, "parameters"));
    json_decref(document);
}

static bool show(const char *name, const show_flags *flags, model_error *error)
{
    output_format format = FORMAT_TABLE;
    model_part part = MODEL_PART_SYSTEM;
    if (!output_format_parse(flags->format, &format, error) ||
        !(flags->kind ? part_parse(flags->kind, &part, error) : find_part(name, &part, error)))
        return false;
    if (part != MODEL_PART_SYSTEM && flags->settings.count > 0)
        return error_set(error, "--set changes systems, and %.80s is one of the %s", name,
                         part_plural(part));
    entry shown;
    bool ok = entry_open(&shown, part, name, &flags->settings, error);
    if (ok && format == FORMAT_TABLE)
        print_entry_page(&shown, flags->all);
    else if (ok)
        print_entry_data(&shown, format);
    entry_close(&shown);
    return ok;
}

int show_command(int argc, char **argv)
{
    show_flags flags = {0};
    const option_spec options[] = {
        {"all", "", "also the library's constants and the defaults, each with its meaning",
         .flag = &flags.all},
        {"kind", "KIND", "one that `flitwise list` takes (the first that fits)",
         .value = &flags.kind},
        SET_OPTION(&flags.settings),
        FORMAT_OPTION(&flags.format),
    };
    command_line line = {
        .usage = "flitwise show NAME|FILE.yaml [OPTION]...",
        .description = "Describes a system, a link, an accelerator or a library: rates in both\n"
                       "directions, efficiency by payload size, and parameters with their sources.",
        .options = options,
        .option_count = COUNT_OF(options),
        .max_operands = 1};
    options_parse(&line, argc, argv);
    if (line.operand_count == 0)
        return complain("show needs a name or a file; see `flitwise list`");
    model_error error;
    return show(line.operands[0], &flags, &error) ? STATUS_OK : complain("%s", error.message);
}
