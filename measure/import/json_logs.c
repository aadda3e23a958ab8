/* Cuts JSON objects out of the lines of a log, alone or in a list, has Jansson parse them, and
 * passes each to its tool's reader. */
#include "measure/import/json_logs.h"

#include "measure/support/allocate.h"

#include <ctype.h>
#include <stdlib.h>

#define MAX_JSON_BYTES (1 << 20)

typedef struct json_tool {
    const char *name;
    json_reader *read;
    bool is_one_row;      /* so a damaged object costs only that row */
    const char *marks[3]; /* any of these tells the tool, also in an object that is cut off */
} json_tool;

static const json_tool tools[] = {
    {"Inspector's", read_inspector_record, true, {"\"n_ranks\"", "\"coll_perf\"", "\"p2p_perf\""}},
    {"rccl-tests'", read_rccl_tests_record, true, {"\"algBw\"", "\"inPlace\"", "\"numCycle\""}},
    {"nccl-tests'",
     read_nccl_tests_run,
     false,
     {"\"out_of_place\"", "\"minimum_bytes\"", "_perf\","}},
};

/* The object that is being cut out. */
typedef struct json_block {
    char *text; /* NULL outside an object */
    size_t length;
    long first_line;
    long last_line;
    long open_braces;
    long open_lists;
    char last_letter; /* other than a space */
    bool in_string;
    bool after_backslash;
} json_block;

typedef struct json_state {
    json_block block;
    line_prefix prefix;
    bool follows_row; /* the last object was a row, so a stump with no mark is one too */
} json_state;

/* What comes before `tool_text` and the `punctuation` in front of it is a launcher's prefix. */
static void learn_prefix(json_state *json, const char *line, const char *tool_text,
                         const char *punctuation)
{
    while (tool_text > line && strchr(punctuation, tool_text[-1]) != NULL)
        tool_text--;
    line_prefix_learn(&json->prefix, line, tool_text);
}

static void store(json_block *block, char letter)
{
    if (block->length < MAX_JSON_BYTES)
        block->text[block->length++] = letter;
    block->text[block->length] = '\0';
}

static bool is_in_word(char letter)
{
    return isalnum((unsigned char)letter) || letter == '.' || letter == '-' || letter == '+';
}

/* Adds text of that line. If the object ends there, returns what follows it; otherwise NULL.
 * Line ends are put back, so that Jansson's line numbers are the file's. One inside a string or a
 * number comes from a terminal that wrapped the line, and is dropped. */
static const char *add_text(json_block *block, const char *text, long line)
{
    if (block->text == NULL) {
        *block = (json_block){must_have(malloc(MAX_JSON_BYTES + 1)), 0, line, .last_line = line};
        block->text[0] = '\0';
    }
    bool is_wrapped = block->in_string || (is_in_word(*text) && is_in_word(block->last_letter));
    for (; block->last_line < line; block->last_line++)
        if (!is_wrapped)
            store(block, '\n');
    for (text += block->in_string ? 0 : strspn(text, " "); *text != '\0'; text++) {
        store(block, *text);
        if (*text != ' ')
            block->last_letter = *text;
        if (*text == '"' && !block->after_backslash)
            block->in_string = !block->in_string;
        block->after_backslash = *text == '\\' && !block->after_backslash;
        if (block->in_string)
            continue;
        block->open_lists += (*text == '[') - (*text == ']');
        block->open_braces += (*text == '{') - (*text == '}');
        if (*text == '}' && block->open_braces <= 0)
            return text + 1;
    }
    return NULL;
}

/* `tool` is NULL for an object that is not ours. Returns whether it is. */
static bool end_object(json_state *json, const json_tool *tool, timing_log *log)
{
    json_block *block = &json->block;
    json_error_t error;
    json_t *object =
        tool ? json_loadb(block->text, block->length, JSON_DECODE_INT_AS_REAL, &error) : NULL;
    log->input->line = block->first_line;
    if (object != NULL)
        tool->read(object, log);
    else if (tool != NULL ? tool->is_one_row : json->follows_row && block->open_braces > 0)
        log_leave_out_row(log, reason_cut_off);
    else if (tool != NULL && block->length == MAX_JSON_BYTES)
        LOG_FAIL(log, "%s JSON is longer than the limit of 1 MiB", tool->name);
    else if (tool != NULL)
        input_fail(log->input, block->first_line + error.line - 1,
                   "%s JSON is cut off or damaged: %s", tool->name, error.text);
    json->follows_row = tool != NULL && tool->is_one_row;
    log->has_tables |= tool != NULL;
    json_decref(object);
    free(block->text);
    block->text = NULL;
    return tool != NULL;
}

/* ---- Objects that are told by their marks --------------------------------------------------- */

static const json_tool *tool_of(const char *text)
{
    for (const json_tool *tool = tools; tool < tools + COUNT_OF(tools); tool++)
        for (size_t i = 0; i < COUNT_OF(tool->marks); i++)
            if (contains(text, tool->marks[i]))
                return tool;
    return NULL;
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

/* Whether the open object is cut off, because another starts where it could have no value. A
 * wrapped line may start with a brace that is part of a string, but then no key follows it. */
static bool starts_next_object(const json_block *block, const char *text)
{
    char last = block->last_letter;
    bool awaits_value = last == ':' || (block->open_lists > 0 && (last == '[' || last == ','));
    text += strspn(text, " ");
    return *text == '{' && find_object(text) == text && (block->in_string || !awaits_value);
}

/* Lines are left to the other parsers until an object is known to be ours. */
static bool read_line(void *state, const text_line *line, void *log)
{
    json_state *json = state;
    json_block *block = &json->block;
    const char *text = line_prefix_skip(&json->prefix, line->text);
    bool is_ours = block->text != NULL && starts_next_object(block, text) &&
                   end_object(json, tool_of(block->text), log);
    if (block->text == NULL && (text = find_object(line->text)) != NULL)
        learn_prefix(json, line->text, text, "[, ");
    while (text != NULL && (text = add_text(block, text, line->number)) != NULL) {
        is_ours |= end_object(json, tool_of(block->text), log);
        text = find_object(text);
    }
    return is_ours || (block->text != NULL && tool_of(line->text) != NULL);
}

static void finish(void *state, void *log)
{
    json_state *json = state;
    if (json->block.text != NULL)
        end_object(json, tool_of(json->block.text), log);
}

const text_format json_logs_format = {"nccl-tests, rccl-tests or NCCL Inspector",
                                      sizeof(json_state), read_line, finish};

/* ---- nvbandwidth's object, which is the value of the key "nvbandwidth" ---------------------- */

static void finish_nvbandwidth(void *state, void *log)
{
    static const json_tool nvbandwidth = {"nvbandwidth's", .read = read_nvbandwidth_run};
    json_state *json = state;
    if (json->block.text != NULL)
        end_object(json, &nvbandwidth, log);
}

static bool read_nvbandwidth_line(void *state, const text_line *line, void *log)
{
    static const char key[] = "\"nvbandwidth\"";
    json_state *json = state;
    const char *text = line_prefix_skip(&json->prefix, line->text);
    if (json->block.text == NULL) {
        const char *found = strstr(line->text, key);
        text = found != NULL ? found + strlen(key) + strspn(found + strlen(key), " ") : "";
        if (*text++ != ':')
            return false;
        learn_prefix(json, line->text, found, "{ ");
    }
    if (add_text(&json->block, text, line->number) != NULL)
        finish_nvbandwidth(json, log);
    return true;
}

const text_format nvbandwidth_json_format = {"nvbandwidth", sizeof(json_state),
                                             read_nvbandwidth_line, finish_nvbandwidth};
