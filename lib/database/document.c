#include "document.h"

#include "error.h"
#include "models/arithmetic.h"
#include "spelling.h"
#include "words.h"

#include <stdlib.h>
#include <string.h>
#include <yaml.h>

enum {
    MAX_DEPTH = 16,
    MAX_ALIASES = 64,
    MAX_NODES = 8192, /* with aliases expanded */
    MAX_TEXT_BYTES = 4 * DOCUMENT_MAX_BYTES
};

typedef struct flattener {
    document *flat;
    yaml_document_t *tree;
    const char *label;
    model_error *error;
    size_t capacity;
    int nodes_left;
} flattener;

static int line_at(const unsigned char *yaml, size_t length_bytes, size_t offset)
{
    int line = 1;
    for (size_t i = 0; i < offset && i < length_bytes; i++)
        line += yaml[i] == '\n';
    return line;
}

/* libyaml's messages say only what it expected. Adds the usual cause, if the file shows one. */
static void append_likely_cause(const unsigned char *yaml, size_t length_bytes, model_error *error)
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
                error_append(error, " (line %d %s)", line_at(yaml, length_bytes, at),
                             causes[i].advice);
                return;
            }
        }
        in_indent = yaml[at] == '\n' || (in_indent && yaml[at] == ' ');
    }
}

static model_status syntax_error(const yaml_parser_t *parser, const unsigned char *yaml,
                                 size_t length_bytes, const char *label, model_error *error)
{
    if (parser->error == YAML_MEMORY_ERROR)
        return FAIL_NO_MEMORY(error);
    if (parser->error == YAML_READER_ERROR)
        return REJECT(error, "%s:%d: %s; save the file as UTF-8 text", label,
                      line_at(yaml, length_bytes, parser->problem_offset), parser->problem);
    error_set(error, "%s:%zu: not valid YAML: %s", label, parser->problem_mark.line + 1,
              parser->problem);
    append_likely_cause(yaml, length_bytes, error);
    return MODEL_ERROR_DESCRIPTION;
}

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
static model_status check_limits(const unsigned char *yaml, size_t length_bytes, const char *label,
                                 model_error *error)
{
    if (length_bytes > DOCUMENT_MAX_BYTES)
        return REJECT(error, "%s: larger than the limit of 256 KiB", label);
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        return FAIL_NO_MEMORY(error);
    yaml_parser_set_input_string(&parser, yaml, length_bytes);
    model_status status = MODEL_OK;
    event_counts seen = {0};
    for (bool ended = false; !ended && status == MODEL_OK;) {
        yaml_event_t event;
        if (!yaml_parser_parse(&parser, &event)) {
            status = syntax_error(&parser, yaml, length_bytes, label, error);
            break;
        }
        const char *broken_limit = count_event(&seen, &event);
        if (broken_limit)
            status = REJECT(error, "%s:%zu: %s", label, event.start_mark.line + 1, broken_limit);
        ended = event.type == YAML_STREAM_END_EVENT;
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
    return status;
}

static model_status error_at_node(const flattener *state, const yaml_node_t *node)
{
    error_prefix(state->error, "%s:%zu: ", state->label, node->start_mark.line + 1);
    return MODEL_ERROR_DESCRIPTION;
}

#define FAIL_AT(state, node, ...)                                                                  \
    (error_set((state)->error, __VA_ARGS__), error_at_node(state, node))

/* Aliases can expand a small file into a huge one, so the limits are checked again on each node. */
static model_status count_node(flattener *state, const yaml_node_t *node, int depth)
{
    if (depth > MAX_DEPTH || --state->nodes_left < 0 ||
        state->flat->texts.used_bytes > MAX_TEXT_BYTES)
        return FAIL_AT(state, node, "too large or too deep once its aliases are expanded");
    return MODEL_OK;
}

static const char *scalar_text(const yaml_node_t *node)
{
    return node && node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : NULL;
}

static yaml_node_t *node_at(const flattener *state, int index)
{
    return yaml_document_get_node(state->tree, index);
}

/* Appends a scalar, a list or a list of lists to the text of the last entry. */
static model_status append_text(flattener *state, const yaml_node_t *node, int list_depth)
{
    model_status status = count_node(state, node, 0);
    if (status == MODEL_OK && scalar_text(node))
        text_pool_extend(&state->flat->texts, scalar_text(node));
    if (status != MODEL_OK || scalar_text(node))
        return status;
    if (node->type != YAML_SEQUENCE_NODE || list_depth == 2)
        return FAIL_AT(state, node,
                       "a list holds only plain values; write `name: {key: value}` with no dash");
    const yaml_node_item_t *first = node->data.sequence.items.start;
    for (const yaml_node_item_t *item = first;
         status == MODEL_OK && item < node->data.sequence.items.top; item++) {
        if (item > first)
            text_pool_extend(&state->flat->texts, list_depth ? " " : "; ");
        status = append_text(state, node_at(state, *item), list_depth + 1);
    }
    return status;
}

static model_status add_entry(flattener *state, const char *key, const yaml_node_t *value,
                              document_entry entry)
{
    document *flat = state->flat;
    if (flat->count == state->capacity) {
        state->capacity = 2 * state->capacity + 64;
        document_entry *grown = realloc(flat->entries, state->capacity * sizeof *grown);
        if (!grown)
            return FAIL_NO_MEMORY(state->error);
        flat->entries = grown;
    }
    entry.key = text_pool_add(&flat->texts, key);
    entry.text = text_pool_add(&flat->texts, "");
    flat->entries[flat->count++] = entry;
    return append_text(state, value, 0);
}

static bool is_annotation(const char *key)
{
    return same_word(key, "standing") || same_word(key, "source") || same_word(key, "prior");
}

/* Reads a mapping's `prior`, and the `standing` and `source` that all values below it inherit. */
static model_status read_annotations(flattener *state, const yaml_node_t *mapping,
                                     document_entry *annotations)
{
    annotations->prior = 0;
    for (const yaml_node_pair_t *pair = mapping->data.mapping.pairs.start;
         pair < mapping->data.mapping.pairs.top; pair++) {
        const char *key = scalar_text(node_at(state, pair->key));
        const yaml_node_t *value = node_at(state, pair->value);
        if (!key || !is_annotation(key))
            continue;
        if (!scalar_text(value))
            return FAIL_AT(state, value, "%s must be plain text", key);
        if (same_word(key, "standing")) {
            int standing = find_word(scalar_text(value), standing_words, "standing", state->error);
            if (standing < 0)
                return error_at_node(state, value);
            annotations->standing = (model_standing)standing;
        } else {
            text_id *annotation =
                same_word(key, "source") ? &annotations->source : &annotations->prior;
            *annotation = text_pool_add(&state->flat->texts, scalar_text(value));
        }
        if (count_node(state, value, 0) != MODEL_OK)
            return MODEL_ERROR_DESCRIPTION;
    }
    return MODEL_OK;
}

/* Joins a key to its prefix with a dot. In `latency: {value: 1 us, source: ...}` the key `value`
 * stands for `latency` itself, so it adds nothing. */
static model_status join_key(const flattener *state, const yaml_node_t *key, const char *prefix,
                             char *joined)
{
    const char *word = scalar_text(key);
    if (!word || !*word)
        return FAIL_AT(state, key, "a key must be a plain word");
    if (strstr(word, "\u00a0"))
        return FAIL_AT(state, key, "a no-break space in or before a key; type a plain one");
    if (strcmp(word, "<<") == 0)
        return FAIL_AT(state, key, "YAML's << is not read; use `extends`");
    bool is_value_key = *prefix && same_word(word, "value");
    size_t length = strlen(prefix);
    if (length + strlen(word) + 2 > KEY_CAPACITY)
        return FAIL_AT(state, key, "the key \"%.60s\" is too long", word);
    char *end = stpcpy(joined, prefix);
    if (!is_value_key)
        stpcpy(stpcpy(end, length ? "." : ""), word);
    return MODEL_OK;
}

/* Adds an entry for each value under a mapping. It recurses at most MAX_DEPTH deep. */
static model_status flatten(flattener *state, const yaml_node_t *mapping, const char *prefix,
                            int depth, document_entry annotations)
{
    model_status status = read_annotations(state, mapping, &annotations);
    size_t count_before = state->flat->count;
    for (const yaml_node_pair_t *pair = mapping->data.mapping.pairs.start;
         status == MODEL_OK && pair < mapping->data.mapping.pairs.top; pair++) {
        const yaml_node_t *key = node_at(state, pair->key);
        const yaml_node_t *value = node_at(state, pair->value);
        char joined[KEY_CAPACITY];
        status = count_node(state, key, depth);
        if (status == MODEL_OK)
            status = join_key(state, key, prefix, joined);
        if (status != MODEL_OK || is_annotation(scalar_text(key)))
            continue;
        annotations.line = (int)key->start_mark.line + 1;
        status = value->type == YAML_MAPPING_NODE
                     ? flatten(state, value, joined, depth + 1, annotations)
                     : add_entry(state, joined, value, annotations);
    }
    if (status == MODEL_OK && state->flat->count == count_before)
        return FAIL_AT(state, mapping, "%s has no value", *prefix ? prefix : "the file");
    return status;
}

static model_status flatten_root(flattener *state)
{
    const yaml_node_t *root = yaml_document_get_root_node(state->tree);
    if (!root)
        return REJECT(state->error, "%s: the file is empty", state->label);
    if (root->type != YAML_MAPPING_NODE)
        return FAIL_AT(state, root, "expected `key: value` lines, with a space after each colon");
    model_status status = flatten(state, root, "", 1, (document_entry){0});
    return state->flat->texts.out_of_memory ? FAIL_NO_MEMORY(state->error) : status;
}

model_status document_parse(document *parsed, const unsigned char *yaml, size_t length_bytes,
                            const char *label, bool is_stock, model_error *error)
{
    *parsed = (document){0};
    /* Checking the limits doubles the time, and stock files are known to be within them. */
    model_status status = is_stock ? MODEL_OK : check_limits(yaml, length_bytes, label, error);
    if (status != MODEL_OK)
        return status;
    yaml_parser_t parser;
    yaml_document_t tree;
    if (!yaml_parser_initialize(&parser))
        return FAIL_NO_MEMORY(error);
    yaml_parser_set_input_string(&parser, yaml, length_bytes);
    if (yaml_parser_load(&parser, &tree)) {
        status = flatten_root(&(flattener){parsed, &tree, label, error, 0, MAX_NODES});
        yaml_document_delete(&tree);
    } else {
        status = syntax_error(&parser, yaml, length_bytes, label, error);
    }
    yaml_parser_delete(&parser);
    return status;
}

void document_free(document *parsed)
{
    free(parsed->texts.bytes);
    free(parsed->entries);
}
