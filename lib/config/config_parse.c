/* Parsing a config.json into dotted keys. JSON is YAML's flow style, so libyaml reads it. Unlike a
 * JSON library, it gives the line of each key, and takes what Python prints: NaN, None, single
 * quotes and integers of any size. */
#include "config.h"

#include <stdio.h>
#include <string.h>
#include <yaml.h>

enum {
    MAX_DEPTH = 32,
    KEPT_DEPTH = 3 /* the deepest keys that are kept, such as text_config.ffn_config.moe_top_k */
};

typedef struct json_reader {
    config *file;
    yaml_parser_t parser;
    yaml_event_t event; /* the one that was read last */
    char key[256];      /* the dotted key that was read last */
    bool is_in_braces;
} json_reader;

static void fail_syntax(json_reader *self, yaml_mark_t mark, const char *problem)
{
    model_error *error = config_fail(self->file);
    error_set(error, "%s:%zu: not valid JSON: %s", self->file->label, mark.line + 1, problem);
    if (*self->key)
        error_append(error, " (the last key read is %.100s)", self->key);
}

static void fail_here(json_reader *self, const char *cause)
{
    error_set(config_fail(self->file), "%s:%zu: %s", self->file->label,
              self->event.start_mark.line + 1, cause);
}

/* Reads an event. False after a failure, and at the end of an object, a list or the file. */
static bool next_event(json_reader *self)
{
    config *file = self->file;
    const yaml_parser_t *parser = &self->parser;
    yaml_event_delete(&self->event);
    if (file->has_failed || yaml_parser_parse(&self->parser, &self->event)) {
        if (self->event.type == YAML_ALIAS_EVENT)
            fail_syntax(self, self->event.start_mark, "a word starts with *");
    } else if (parser->error == YAML_MEMORY_ERROR) {
        arena_exhausted(&file->memory, config_fail(file));
    } else if (parser->error == YAML_READER_ERROR) {
        error_set(config_fail(file), "%s: byte %zu: %s; save the file as UTF-8 text", file->label,
                  parser->problem_offset, parser->problem);
    } else {
        fail_syntax(self, parser->problem_mark,
                    self->is_in_braces ? parser->problem
                                       : "there is text outside the { }, such as a Markdown fence");
    }
    yaml_event_type_t type = self->event.type;
    return !file->has_failed && type != YAML_MAPPING_END_EVENT && type != YAML_SEQUENCE_END_EVENT &&
           type != YAML_STREAM_END_EVENT;
}

/* NULL unless the event is a scalar. */
static const char *scalar_text(const json_reader *self)
{
    return self->event.type == YAML_SCALAR_EVENT ? (char *)self->event.data.scalar.value : NULL;
}

static bool is_unquoted(const json_reader *self)
{
    return self->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
}

/* Reads a list or a too-deep object. Returns its own scalars, joined by commas. */
static const char *read_items(json_reader *self, int depth)
{
    if (depth > MAX_DEPTH)
        fail_here(self, "nested more than 32 deep");
    growing_text items = {.text = ""};
    while (next_event(self)) {
        if (scalar_text(self)) {
            arena_append(&self->file->memory, &items, items.length ? "," : "");
            arena_append(&self->file->memory, &items, scalar_text(self));
        } else {
            read_items(self, depth + 1);
        }
    }
    return items.text;
}

static void read_object(json_reader *self, int depth)
{
    size_t length = strlen(self->key);
    while (next_event(self)) {
        /* Keys must be quoted, or a // comment and the key after it would be read as one key. */
        if (!scalar_text(self) || is_unquoted(self))
            fail_syntax(self, self->event.start_mark, "expected a key in straight quotes");
        else
            (void)snprintf(self->key + length, sizeof self->key - length, "%s%s", length ? "." : "",
                           scalar_text(self));
        if (!next_event(self))
            return;
        const char *text = scalar_text(self);
        int line = (int)self->event.start_mark.line + 1;
        bool is_list = self->event.type == YAML_SEQUENCE_START_EVENT;
        if (text && is_unquoted(self) && !*text) {
            fail_syntax(self, self->event.start_mark, "a key has no value");
        } else if (text) {
            bool is_null = is_unquoted(self) && is_among(text, "null None");
            config_add(self->file, self->key, text, is_null ? CONFIG_NULL : CONFIG_SCALAR, line);
        } else if (is_list || depth == KEPT_DEPTH) {
            config_add(self->file, self->key, read_items(self, depth + 1),
                       is_list ? CONFIG_LIST : CONFIG_OBJECT, line);
        } else {
            config_add(self->file, self->key, "", CONFIG_OBJECT, line);
            read_object(self, depth + 1);
        }
    }
}

static void read_root(json_reader *self)
{
    const yaml_event_t *event = &self->event;
    bool has_root = false;
    while (next_event(self)) {
        bool is_object = event->type == YAML_MAPPING_START_EVENT;
        if (!is_object && event->type != YAML_SEQUENCE_START_EVENT && !scalar_text(self))
            continue;
        if (has_root || !is_object || event->data.mapping_start.style != YAML_FLOW_MAPPING_STYLE)
            fail_here(self, "not a config.json, which is one JSON object in { } with no comments");
        has_root = self->is_in_braces = true;
        read_object(self, 1);
        self->is_in_braces = false;
    }
    if (!has_root)
        error_set(config_fail(self->file), "%s: the file is empty", self->file->label);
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
    if (length_bytes > CONFIG_MAX_BYTES) {
        error_set(config_fail(file), "%s: larger than the limit of 8 MiB", file->label);
        return;
    }
    /* libyaml scans ahead, and may fail before it reports the first brace. */
    json_reader self = {.file = file, .is_in_braces = length_bytes > 0 && json[0] == '{'};
    unsigned char *text = arena_allocate(&file->memory, length_bytes, NULL);
    if (!text || !yaml_parser_initialize(&self.parser)) {
        arena_exhausted(&file->memory, config_fail(file));
        return;
    }
    mask_what_yaml_refuses(memcpy(text, json, length_bytes), length_bytes);
    yaml_parser_set_input_string(&self.parser, text, length_bytes);
    read_root(&self);
    yaml_event_delete(&self.event);
    yaml_parser_delete(&self.parser);
}
