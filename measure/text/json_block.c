#include "measure/text/json_block.h"

#include "measure/support/allocate.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define MAX_JSON_BYTES (1 << 20)

void json_block_open(json_block *block, long line)
{
    *block = (json_block){.first_line = line, .last_line = line, .prefix = block->prefix};
    block->text = must_have(malloc(MAX_JSON_BYTES + 1));
    block->text[0] = '\0';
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

/* Line ends are put back, so that Jansson's line numbers are the file's. One inside a string or a
 * number comes from a terminal that wrapped the line, and is dropped. */
const char *json_block_add(json_block *block, const char *text, long line)
{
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

bool json_block_awaits_value(const json_block *block)
{
    char last = block->last_letter;
    return !block->in_string &&
           (last == ':' || (block->open_lists > 0 && (last == '[' || last == ',')));
}

json_t *json_block_parse(const json_block *block, const char *tool, input_file *input)
{
    json_error_t error;
    json_t *object = json_loadb(block->text, block->length, JSON_DECODE_INT_AS_REAL, &error);
    if (object != NULL || input == NULL)
        return object;
    if (block->length == MAX_JSON_BYTES)
        input_fail(input, block->first_line, "%s JSON is longer than the limit of 1 MiB", tool);
    else
        input_fail(input, block->first_line + error.line - 1, "%s JSON is cut off or damaged: %s",
                   tool, error.text);
    return NULL;
}

void json_block_close(json_block *block)
{
    free(block->text);
    block->text = NULL;
}
