/* Finds JSON objects in a log, alone or in a list, and passes each to its tool's reader. */
#include "measure/import/json_logs.h"

#include "measure/support/allocate.h"
#include "measure/text/json_block.h"

#include <string.h>

typedef struct json_tool {
    const char *name;
    const char *marks[3]; /* any of these tells the tool, also in an object that is cut off */
    json_reader *read;
    bool is_one_row; /* so a damaged object costs only that row */
} json_tool;

static const json_tool tools[] = {
    {"NCCL Inspector's",
     {"\"n_ranks\"", "\"coll_perf\"", "\"p2p_perf\""},
     read_inspector_record,
     true},
    {"rccl-tests'", {"\"algBw\"", "\"inPlace\"", "\"numCycle\""}, read_rccl_tests_record, true},
    {"nccl-tests'",
     {"\"out_of_place\"", "\"minimum_bytes\"", "_perf\","},
     read_nccl_tests_run,
     false},
};

typedef struct json_state {
    json_block block;
    bool follows_row; /* the last object was a row, so a stump with no mark is one too */
} json_state;

static const json_tool *tool_of(const char *text)
{
    for (const json_tool *tool = tools; tool < tools + COUNT_OF(tools); tool++)
        for (size_t i = 0; i < COUNT_OF(tool->marks); i++)
            if (contains(text, tool->marks[i]))
                return tool;
    return NULL;
}

/* Returns whether the object was some tool's. */
static bool end_object(json_state *json, timing_log *log)
{
    json_block *block = &json->block;
    const json_tool *tool = tool_of(block->text);
    json_t *object = tool != NULL
                         ? json_block_parse(block, tool->name, tool->is_one_row ? NULL : log->input)
                         : NULL;
    if (object != NULL)
        tool->read(object, block->first_line, log);
    else if (tool != NULL ? tool->is_one_row : json->follows_row && block->open_braces > 0)
        log_leave_out_row(log, block->first_line, reason_cut_off);
    json->follows_row = tool != NULL && tool->is_one_row;
    log->tables += tool != NULL;
    json_decref(object);
    json_block_close(block);
    return tool != NULL;
}

/* The first brace that a key or the line's end follows; NULL if there is none. */
static const char *find_object(const char *text)
{
    for (text = strchr(text, '{'); text != NULL; text = strchr(text + 1, '{')) {
        char next = text[1 + strspn(text + 1, " ")];
        if (next == '"' || next == '\0')
            break;
    }
    return text;
}

/* A wrapped line may start with a brace that is part of a string, but then no key follows it. */
static bool starts_next_object(const json_block *block, const char *text)
{
    text += strspn(text, " ");
    return *text == '{' && find_object(text) == text && !json_block_awaits_value(block);
}

/* Lines are left to the other parsers until an object is known to be ours. */
static bool read_line(void *state, const text_line *line, void *log)
{
    json_state *json = state;
    json_block *block = &json->block;
    const char *text = line_prefix_skip(&block->prefix, line->text);
    bool is_ours = block->text != NULL && starts_next_object(block, text) && end_object(json, log);
    if (block->text == NULL && (text = find_object(line->text)) != NULL) {
        const char *tool_text = text;
        while (tool_text > line->text && strchr("[, ", tool_text[-1]) != NULL)
            tool_text--;
        line_prefix_learn(&block->prefix, line->text, tool_text);
    }
    while (text != NULL) {
        if (block->text == NULL)
            json_block_open(block, line->number);
        text = json_block_add(block, text, line->number);
        if (text != NULL) {
            is_ours |= end_object(json, log);
            text = find_object(text);
        }
    }
    return is_ours || (block->text != NULL && tool_of(line->text) != NULL);
}

static void finish(void *state, void *log)
{
    json_state *json = state;
    if (json->block.text != NULL)
        end_object(json, log);
}

const text_format json_logs_format = {"nccl-tests, rccl-tests or NCCL Inspector",
                                      sizeof(json_state), read_line, finish};
