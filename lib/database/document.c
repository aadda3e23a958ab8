#include "document.h"

#include "error.h"
#include "models/arithmetic.h"
#include "spelling.h"
#include "words.h"

#include <string.h>
#include <yaml.h>

enum {
    MAX_DEPTH = 16,
    MAX_ALIASES = 64,
    MAX_NODES = 8192,
    MAX_TEXT_BYTES = 4 * DOCUMENT_MAX_BYTES
};

document *document_create(arena *memory, const char *label, const document *parent,
                          model_error *error)
{
    document *file = arena_allocate(memory, sizeof *file, error);
    if (file)
        *file = (document){.label = arena_text(memory, label),
                           .parent = parent,
                           .migration = parent ? parent->migration : NULL};
    return file;
}

/* The length of a text without the blanks at its end. */
static size_t trimmed_length(const char *text)
{
    const char *end = text;
    for (const char *next = text; *next; next = skip_blanks(end))
        end = next + 1;
    return (size_t)(end - text);
}

bool document_add(arena *memory, document *file, key_setting item, model_error *error)
{
    const char *text = skip_blanks(item.text ? item.text : "");
    size_t length = trimmed_length(text);
    key_setting *added = arena_allocate(memory, sizeof item + strlen(item.key) + length + 2, error);
    if (!added)
        return false;
    char *key = (char *)(added + 1);
    memcpy(stpcpy(key, item.key) + 1, text, length);
    item.key = key;
    item.text = item.text ? key + strlen(key) + 1 : NULL;
    item.next = NULL;
    *added = item;
    *(file->last ? &file->last->next : &file->first) = added;
    file->last = added;
    return true;
}

typedef struct reader {
    arena *memory;
    document *file;
    model_error *error;
    yaml_document_t tree;
    int node_count; /* this and the next count an alias's contents each time that it is used */
    size_t text_bytes;
} reader;

/* Puts the file and the line before the error's message. Returns false. */
static bool error_at(const reader *self, yaml_mark_t mark)
{
    return error_prefix(self->error, "%s:%zu: ", self->file->label, mark.line + 1);
}

#define FAIL_AT(node, ...) (error_set(self->error, __VA_ARGS__), error_at(self, (node)->start_mark))

typedef struct event_counts {
    int depth;
    int aliases;
    int roots;
    int nodes;
} event_counts;

/* Counts a parser event. Returns the message for a limit that it breaks, or NULL. */
static const char *count_event(event_counts *seen, const yaml_event_t *event)
{
    bool opens =
        event->type == YAML_MAPPING_START_EVENT || event->type == YAML_SEQUENCE_START_EVENT;
    bool has_text = event->type == YAML_SCALAR_EVENT && event->data.scalar.length > 0;
    seen->roots += seen->depth == 0 && (opens || has_text);
    seen->depth += opens;
    seen->depth -= event->type == YAML_MAPPING_END_EVENT || event->type == YAML_SEQUENCE_END_EVENT;
    seen->aliases += event->type == YAML_ALIAS_EVENT;
    if (seen->depth > MAX_DEPTH)
        return "nested more than 16 deep";
    if (seen->aliases > MAX_ALIASES)
        return "more than 64 aliases";
    if (++seen->nodes > 2 * MAX_NODES)
        return "more than 8192 keys and values";
    if (has_text && memchr(event->data.scalar.value, '\0', event->data.scalar.length))
        return "a NUL character in a key or value";
    return seen->roots > 1 ? "a second YAML document, where a file holds one" : NULL;
}

/* Streams through the file, so that one past a limit is refused before any tree is built. */
static bool check_limits(reader *self, yaml_parser_t *parser)
{
    event_counts seen = {0};
    for (yaml_event_t event; yaml_parser_parse(parser, &event); yaml_event_delete(&event)) {
        const char *broken_limit = count_event(&seen, &event);
        if (broken_limit || event.type == YAML_STREAM_END_EVENT) {
            bool is_within = !broken_limit || FAIL_AT(&event, "%s", broken_limit);
            yaml_event_delete(&event);
            return is_within;
        }
    }
    return false;
}

static const char *scalar_text(const yaml_node_t *node)
{
    return node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : NULL;
}

/* Aliases can expand a small file into a huge one, so the limits are checked again on each node. */
static bool count_node(reader *self, const yaml_node_t *node, int depth)
{
    self->text_bytes += scalar_text(node) ? node->data.scalar.length : 0;
    if (depth > MAX_DEPTH || ++self->node_count > MAX_NODES || self->text_bytes > MAX_TEXT_BYTES)
        return FAIL_AT(node, "too large or too deep once its aliases are expanded");
    return true;
}

/* Writes a scalar, a list or a list of lists. */
static bool write_value(reader *self, const yaml_node_t *node, int list_depth, growing_text *out)
{
    if (!count_node(self, node, 0))
        return false;
    if (scalar_text(node)) {
        arena_append(self->memory, out, scalar_text(node));
        return true;
    }
    if (node->type != YAML_SEQUENCE_NODE || list_depth == 2)
        return FAIL_AT(node,
                       "a list holds only plain values; write `name: {key: value}` with no dash");
    const yaml_node_item_t *first = node->data.sequence.items.start;
    for (const yaml_node_item_t *item = first; item < node->data.sequence.items.top; item++) {
        if (item > first)
            arena_append(self->memory, out, list_depth ? " " : "; ");
        if (!write_value(self, yaml_document_get_node(&self->tree, *item), list_depth + 1, out))
            return false;
    }
    return true;
}

static bool add_value(reader *self, const yaml_node_t *value, key_setting item)
{
    growing_text list = {.text = ""};
    bool ok = scalar_text(value) ? count_node(self, value, 0) : write_value(self, value, 0, &list);
    item.text = scalar_text(value) ? scalar_text(value) : list.text;
    return ok && document_add(self->memory, self->file, item, self->error);
}

static bool is_annotation(const char *key)
{
    return key &&
           (same_word(key, "standing") || same_word(key, "source") || same_word(key, "prior"));
}

/* Reads a mapping's `prior`, and the `standing` and `source` that all values below it inherit. */
static bool read_annotations(reader *self, const yaml_node_t *mapping, key_setting *annotated)
{
    annotated->prior = NULL;
    for (const yaml_node_pair_t *pair = mapping->data.mapping.pairs.start;
         pair < mapping->data.mapping.pairs.top; pair++) {
        const char *key = scalar_text(yaml_document_get_node(&self->tree, pair->key));
        const yaml_node_t *value = yaml_document_get_node(&self->tree, pair->value);
        const char *text = scalar_text(value);
        if (!is_annotation(key))
            continue;
        if (!text)
            return FAIL_AT(value, "%s must be plain text", key);
        if (!count_node(self, value, 0))
            return false;
        int standing = (int)annotated->standing;
        if (same_word(key, "source"))
            annotated->source = arena_text(self->memory, text);
        else if (same_word(key, "prior"))
            annotated->prior = *text ? arena_text(self->memory, text) : NULL;
        else if ((standing = find_word(text, standing_words, "standing", self->error)) < 0)
            return error_at(self, value->start_mark);
        annotated->standing = (model_standing)standing;
    }
    return true;
}

/* Joins a key to its prefix with a dot. In `latency: {value: 1 us, source: ...}` the key `value`
 * stands for `latency` itself, so it adds nothing. */
static bool join_key(const reader *self, const yaml_node_t *key, const char *prefix, char *joined)
{
    const char *word = scalar_text(key);
    if (!word || !*word)
        return FAIL_AT(key, "a key must be a plain word");
    if (strstr(word, "\u00a0"))
        return FAIL_AT(key, "a no-break space in or before a key; type a plain one");
    if (strcmp(word, "<<") == 0)
        return FAIL_AT(key, "YAML's << is not read; use `extends`");
    if (strlen(prefix) + strlen(word) + 2 > NAME_CAPACITY)
        return FAIL_AT(key, "the key \"%.60s\" is too long", word);
    char *end = stpcpy(joined, prefix);
    if (!*prefix || !same_word(word, "value"))
        stpcpy(stpcpy(end, *prefix ? "." : ""), word);
    return true;
}

/* Adds a setting for each value under a mapping, whose own key and annotations are in `outer`. */
static bool flatten(reader *self, const yaml_node_t *mapping, int depth, key_setting outer)
{
    if (!read_annotations(self, mapping, &outer))
        return false;
    const key_setting *last_before = self->file->last;
    for (const yaml_node_pair_t *pair = mapping->data.mapping.pairs.start;
         pair < mapping->data.mapping.pairs.top; pair++) {
        const yaml_node_t *key = yaml_document_get_node(&self->tree, pair->key);
        const yaml_node_t *value = yaml_document_get_node(&self->tree, pair->value);
        char joined[NAME_CAPACITY];
        if (!count_node(self, key, depth) || !join_key(self, key, outer.key, joined))
            return false;
        if (is_annotation(scalar_text(key)))
            continue;
        key_setting item = outer;
        item.key = joined;
        item.line = (int)key->start_mark.line + 1;
        if (value->type == YAML_MAPPING_NODE ? !flatten(self, value, depth + 1, item)
                                             : !add_value(self, value, item))
            return false;
    }
    return self->file->last != last_before ||
           FAIL_AT(mapping, "%s has no value", *outer.key ? outer.key : "the file");
}

static bool read_settings(reader *self, yaml_parser_t *parser)
{
    if (!yaml_parser_load(parser, &self->tree))
        return false;
    const yaml_node_t *root = yaml_document_get_root_node(&self->tree);
    bool ok;
    if (!root)
        ok = error_set(self->error, "%s: the file is empty", self->file->label);
    else if (root->type != YAML_MAPPING_NODE)
        ok = FAIL_AT(root, "expected `key: value` lines, with a space after each colon");
    else
        ok = flatten(self, root, 1, (key_setting){.key = "", .source = ""});
    yaml_document_delete(&self->tree);
    return ok;
}

static int line_at(const char *yaml, size_t offset)
{
    int line = 1;
    for (size_t i = 0; i < offset; i++)
        line += yaml[i] == '\n';
    return line;
}

/* libyaml's messages say only what it expected. Adds the usual cause, if the file shows one. */
static void append_likely_cause(const char *yaml, size_t length_bytes, model_error *error)
{
    static const struct {
        const char *bytes;
        bool starts_line;
        const char *advice;
    } causes[] = {
        {"\t", true, "has a tab; indent with spaces"},
        {"```", true, "is a Markdown fence; remove it"},
        {"\u00a0", true, "has a no-break space; type a plain one"},
        {":\u00a0", false, "has a no-break space; type a plain one"},
        {"\uff1a", false, "has a full-width colon; type a plain one"},
    };
    bool in_indent = true;
    for (size_t at = 0; at < length_bytes; at++) {
        for (size_t i = 0; i < COUNT_OF(causes); i++) {
            size_t length = strlen(causes[i].bytes);
            if ((in_indent || !causes[i].starts_line) && length <= length_bytes - at &&
                memcmp(yaml + at, causes[i].bytes, length) == 0) {
                error_append(error, " (line %d %s)", line_at(yaml, at), causes[i].advice);
                return;
            }
        }
        in_indent = yaml[at] == '\n' || (in_indent && yaml[at] == ' ');
    }
}

/* Makes one pass over the text, and explains any error that libyaml meets. */
static bool run_pass(reader *self, bool pass(reader *, yaml_parser_t *), const char *yaml,
                     size_t length_bytes)
{
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        return arena_exhausted(self->memory, self->error);
    yaml_parser_set_input_string(&parser, (const unsigned char *)yaml, length_bytes);
    bool ok = pass(self, &parser);
    if (parser.error == YAML_MEMORY_ERROR) {
        arena_exhausted(self->memory, self->error);
    } else if (parser.error == YAML_READER_ERROR) {
        error_set(self->error, "%s:%d: %s; save the file as UTF-8 text", self->file->label,
                  line_at(yaml, min_int((int)parser.problem_offset, (int)length_bytes)),
                  parser.problem);
    } else if (parser.error) {
        error_set(self->error, "not valid YAML: %s", parser.problem);
        append_likely_cause(yaml, length_bytes, self->error);
        error_at(self, parser.problem_mark);
    }
    yaml_parser_delete(&parser);
    return ok;
}

bool document_parse(arena *memory, document *file, const char *yaml, size_t length_bytes,
                    model_error *error)
{
    if (length_bytes > DOCUMENT_MAX_BYTES)
        return error_set(error, "%s: larger than the limit of 256 KiB", file->label);
    reader self = {.memory = memory, .file = file, .error = error};
    /* Checking the limits doubles the time, and stock files are known to be within them. */
    return (file->is_stock || run_pass(&self, check_limits, yaml, length_bytes)) &&
           run_pass(&self, read_settings, yaml, length_bytes);
}
