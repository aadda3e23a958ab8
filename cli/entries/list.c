/* `flitwise list`: the stock entries of the hardware database. */
#include "commands.h"

#include "common/messages.h"
#include "common/table.h"
#include "entry.h"
#include "measure/support/allocate.h"

static void add_row(json_t *rows, const entry *listed)
{
    json_t *row = json_add_row(rows);
    json_put_text(row, "name", entry_parameter(listed, "name").text);
    json_put_text(row, "title", entry_parameter(listed, "title").text);
    if (listed->part == MODEL_PART_SYSTEM) {
        json_put_integer(row, "per_node", (json_int_t)entry_parameter(listed, "per_node").value);
        json_put_text(row, "evidence", entry_parameter(listed, "evidence.basis").text);
    } else if (listed->part == MODEL_PART_LINK) {
        put_rates(row, listed->links->line_rate_bytes_per_s);
    }
}

static bool add_rows(json_t *rows, model_part part, model_error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && model_stock_name(part, i); i++) {
        entry listed;
        ok = entry_open(&listed, part, model_stock_name(part, i), NULL, error);
        add_row(rows, &listed);
        entry_close(&listed);
    }
    return ok;
}

static void print_rows(json_t *rows, model_part part, output_format format)
{
    table_column columns[4] = {{"name", "name", STYLE_TEXT}};
    size_t count = 1;
    if (part == MODEL_PART_SYSTEM) {
        columns[count++] = (table_column){"per_node", "per node", STYLE_NUMBER};
        columns[count++] = (table_column){"evidence", "evidence", STYLE_TEXT};
    } else if (part == MODEL_PART_LINK) {
        columns[count++] = (table_column){"one_way_bytes_per_s", "one way", STYLE_RATE};
        columns[count++] = (table_column){"both_ways_bytes_per_s", "both ways", STYLE_RATE};
    }
    columns[count++] = (table_column){"title", "title", STYLE_TEXT};
    table_print_named(stdout, format, part_plural(part), columns, count, rows);
}

int list_command(int argc, char **argv)
{
    const char *format_word = NULL;
    const option_spec options[] = {FORMAT_OPTION(&format_word)};
    command_line line = {
        .usage = "flitwise list [systems|links|accelerators|libraries|kernels|frameworks|engines] "
                 "[OPTION]...",
        .description = "Lists the stock entries of one kind: systems, unless another is named.",
        .options = options,
        .option_count = COUNT_OF(options),
        .max_operands = 1};
    options_parse(&line, argc, argv);
    model_error error;
    model_part part = MODEL_PART_SYSTEM;
    output_format format = FORMAT_TABLE;
    json_t *rows = json_array();
    bool ok = (line.operand_count == 0 || part_parse(line.operands[0], &part, &error)) &&
              output_format_parse(format_word, &format, &error) && add_rows(rows, part, &error);
    if (ok)
        print_rows(rows, part, format);
    json_decref(rows);
    return ok ? STATUS_OK : complain("%s", error.message);
}
