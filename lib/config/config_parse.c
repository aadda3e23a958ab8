/* Parsing a config.json into dotted keys. JSON is YAML's flow style, so libyaml reads it, and gives
 * the line of each key for messages. */
#include "config.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

enum {
    MAX_DEPTH = 32,
    KEPT_DEPTH = 3, /* the deepest keys that are kept, such as text_config.ffn_config.moe_top_k */
    PATH_CAPACITY = 256
};

typedef struct json_walk {
    config *file;
    int depth;
    int skipped_from; /* the depth of the list or too-deep object that we are in; otherwise 0 */
    bool has_key;     /* a key has been read, and its value comes next */
    bool has_root;
    bool starts_with_brace;   /* libyaml scans ahead, and may fail before it reports the root */
    char path[PATH_CAPACITY]; /* the dotted key that was read last */
    size_t path_lengths[KEPT_DEPTH + 1]; /* of the enclosing object's path, at each depth */
} json_walk;

static void fail_at(config *file, size_t line, const char *cause, const char *detail)
{
    file->status = FAIL(file->error, MODEL_ERROR_DESCRIPTION, "%s:%zu: %s%s", file->label, line,
                        cause, detail);
}

static void fail_syntax(json_walk *walk, size_t line, const char *problem)
{
    fail_at(walk->file, line, "not valid JSON: ", problem);
    if (*walk->path)
        error_append(walk->file->error, " (the last key read is %.100s)", walk->path);
}

static void append_entry(config *file, const char *path, const char *text, config_kind kind,
                         int line)
{
    if (file->count == file->capacity) {
        size_t capacity = 2 * file->capacity + 64;
        config_entry *grown = realloc(file->entries, capacity * sizeof *grown);
        if (!grown) {
            file->status = FAIL_NO_MEMORY(file->error);
            return;
        }
        file->entries = grown;
        file->capacity = capacity;
    }
    text_id key = text_pool_add(&file->texts, path);
    file->entries[file->count++] =
        (config_entry){key, text_pool_add(&file->texts, text), kind, line, false};
}

static void add_entry(json_walk *walk, const yaml_event_t *event, config_kind kind,
                      const char *text)
{
    append_entry(walk->file, walk->path, text, kind, (int)event->start_mark.line + 1);
    walk->has_key = false;
}

/* Keys must be quoted, or a // comment and the key after it would be read as one bare key. */
static void take_key(json_walk *walk, const yaml_event_t *event)
{
    if (event->type != YAML_SCALAR_EVENT || event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE) {
        fail_syntax(walk, event->start_mark.line + 1, "expected a key in straight quotes");
        return;
    }
    size_t length = walk->path_lengths[walk->depth];
    (void)snprintf(walk->path + length, PATH_CAPACITY - length, "%s%s", length ? "." : "",
                   (const char *)event->data.scalar.value);
    walk->has_key = true;
}

static void take_value(json_walk *walk, const yaml_event_t *event)
{
    if (event->type == YAML_SCALAR_EVENT) {
        const char *text = (const char *)event->data.scalar.value;
        bool is_bare = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
        if (is_bare && !*text)
            fail_syntax(walk, event->start_mark.line + 1, "a key has no value");
        else
            add_entry(walk, event,
                      is_bare && is_among(text, "null None") ? CONFIG_NULL : CONFIG_SCALAR, text);
        return;
    }
    bool is_list = event->type == YAML_SEQUENCE_START_EVENT;
    add_entry(walk, event, is_list ? CONFIG_LIST : CONFIG_OBJECT, "");
    if (++walk->depth > KEPT_DEPTH || is_list)
        walk->skipped_from = walk->depth;
    else
        walk->path_lengths[walk->depth] = strlen(walk->path);
}

/* Inside a list or a too-deep object, only its own scalars are kept, as its entry's text. */
static void take_skipped(json_walk *walk, const yaml_event_t *event)
{
    config *file = walk->file;
    if (event->type != YAML_SCALAR_EVENT) {
        if (++walk->depth > MAX_DEPTH)
            fail_at(file, event->start_mark.line + 1, "nested more than 32 deep", "");
    } else if (walk->depth == walk->skipped_from) {
        if (*text_of(&file->texts, file->entries[file->count - 1].text))
            text_pool_extend(&file->texts, ",");
        text_pool_extend(&file->texts, (const char *)event->data.scalar.value);
    }
}

static void take_root(json_walk *walk, const yaml_event_t *event)
{
    if (walk->has_root || event->type != YAML_MAPPING_START_EVENT ||
        event->data.mapping_start.style != YAML_FLOW_MAPPING_STYLE)
        fail_at(walk->file, event->start_mark.line + 1,
                "not a config.json, which is one JSON object in { } with no comments", "");
    walk->has_root = true;
    walk->depth = 1;
}

static void take_event(json_walk *walk, const yaml_event_t *event)
{
    switch (event->type) {
    case YAML_MAPPING_END_EVENT:
    case YAML_SEQUENCE_END_EVENT:
        if (--walk->depth < walk->skipped_from)
            walk->skipped_from = 0;
        break;
    case YAML_ALIAS_EVENT:
        fail_syntax(walk, event->start_mark.line + 1, "a word starts with *");
        break;
    case YAML_SCALAR_EVENT:
    case YAML_MAPPING_START_EVENT:
    case YAML_SEQUENCE_START_EVENT:
        if (walk->depth == 0)
            take_root(walk, event);
        else if (walk->skipped_from)
            take_skipped(walk, event);
        else if (walk->has_key)
            take_value(walk, event);
        else
            take_key(walk, event);
        break;
    default:
        break;
    }
}

static void fail_parsing(json_walk *walk, const yaml_parser_t *parser)
{
    config *file = walk->file;
    if (parser->error == YAML_MEMORY_ERROR)
        file->status = FAIL_NO_MEMORY(file->error);
    else if (parser->error == YAML_READER_ERROR)
        file->status = FAIL(file->error, MODEL_ERROR_DESCRIPTION,
                            "%s: byte %zu: %s; save the file as UTF-8 text", file->label,
                            parser->problem_offset, parser->problem);
    else
        fail_syntax(walk, parser->problem_mark.line + 1,
                    walk->depth || (walk->starts_with_brace && !walk->has_root)
                        ? parser->problem
                        : "there is text outside the { }, such as a Markdown fence");
}

/* JSON allows characters that YAML does not: an emoji escaped as two surrogates, DEL, and U+0080 to
 * U+009F. No key that we read holds one, so each is overwritten with some other character. */
static void mask_what_yaml_refuses(unsigned char *text, size_t length_bytes)
{
    for (size_t i = 0; i + 1 < length_bytes; i++) {
        if (text[i] == '\\' && text[++i] == 'u' && i + 1 < length_bytes &&
            (text[i + 1] | 0x20) == 'd')
            text[i + 1] = '4';
        else if (text[i] == 0x7f)
            text[i] = '?';
        else if (text[i] == 0xc2 && (text[i + 1] & 0xe0) == 0x80)
            text[i + 1] = 0xbf;
    }
}

void config_parse(config *file, const char *json, size_t length_bytes)
{
    yaml_parser_t parser;
    unsigned char *text = length_bytes <= CONFIG_MAX_BYTES ? malloc(length_bytes + 1) : NULL;
    if (length_bytes > CONFIG_MAX_BYTES)
        file->status = FAIL(file->error, MODEL_ERROR_DESCRIPTION,
                            "%s: larger than the limit of 8 MiB", file->label);
    else if (!text || !yaml_parser_initialize(&parser))
        file->status = FAIL_NO_MEMORY(file->error);
    if (!text || file->status != MODEL_OK) {
        free(text);
        return;
    }
    mask_what_yaml_refuses(memcpy(text, json, length_bytes), length_bytes);
    yaml_parser_set_input_string(&parser, text, length_bytes);
    json_walk walk = {.file = file, .starts_with_brace = length_bytes > 0 && text[0] == '{'};
    for (bool ended = false; !ended && file->status == MODEL_OK;) {
        yaml_event_t event;
        if (!yaml_parser_parse(&parser, &event)) {
            fail_parsing(&walk, &parser);
            break;
        }
        take_event(&walk, &event);
        ended = event.type == YAML_STREAM_END_EVENT;
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
    free(text);
    if (file->texts.out_of_memory)
        file->status = FAIL_NO_MEMORY(file->error);
    if (file->status == MODEL_OK && !walk.has_root)
        file->status =
            FAIL(file->error, MODEL_ERROR_DESCRIPTION, "%s: the file is empty", file->label);
}

void config_add_defaults(config *file, const char *defaults)
{
    char key[64];
    char value[64];
    for (int used; sscanf(defaults, " %63[^=]=%63s%n", key, value, &used) == 2; defaults += used) {
        char path[PATH_CAPACITY];
        (void)snprintf(path, sizeof path, "%s%s", file->scope, key);
        append_entry(file, path, value, CONFIG_SCALAR, 0);
    }
    if (file->texts.out_of_memory)
        file->status = FAIL_NO_MEMORY(file->error);
}

void config_free(config *file)
{
    free(file->texts.bytes);
    free(file->entries);
}
