#include "refit/rewrite.h"

#include "common/whole_output.h"
#include "fit/parameter_text.h"
#include "measure/support/allocate.h"
#include "measure/support/words.h"
#include "measure/text/line_words.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <yaml.h>

enum {
    STOCK_DIGITS = 3,
    MAX_FILE_BYTES = 256 << 10 /* the library has refused any longer one */
};

/* One file on its way from `text` to `out`. */
typedef struct rewriter {
    const database *source;
    const interval_widths *widths;
    const char *file;
    char *text;
    const char *copied_to;
    size_t characters_copied; /* libyaml's marks count characters, not bytes */
    size_t values_written;
    yaml_document_t tree;
    FILE *out;
} rewriter;

static bool is_written(const rewriter *self, const value_place *place)
{
    if (strcmp(place->file, self->file) != 0)
        return false;
    return place->constant == NO_CONSTANT
               ? self->widths != NULL
               : self->source->problem.constants[place->constant].is_free;
}

static size_t count_written(const rewriter *self)
{
    size_t count = 0;
    for (size_t i = 0; i < self->source->place_count; i++)
        count += is_written(self, &self->source->places[i]);
    return count;
}

static short_text value_text(const rewriter *self, const value_place *place)
{
    if (place->constant == NO_CONSTANT)
        return parameter_text(self->widths->of[place->width], "", STOCK_DIGITS);
    const constant *which = &self->source->problem.constants[place->constant];
    return parameter_text(constant_value(which, which->coordinate), which->unit, STOCK_DIGITS);
}

/* Moves on through the old text to a character's index, and copies or skips what lies between. */
static void advance_to(rewriter *self, size_t character, bool copies)
{
    const char *start = self->copied_to;
    for (; self->characters_copied < character && *self->copied_to; self->characters_copied++)
        while (!starts_character(*++self->copied_to))
            ;
    if (copies)
        fwrite(start, 1, (size_t)(self->copied_to - start), self->out);
}

static void rewrite_scalar(rewriter *self, const yaml_node_t *node, const char *key)
{
    for (size_t i = 0; i < self->source->place_count; i++) {
        const value_place *place = &self->source->places[i];
        /* An alias points back into text that is already written. */
        if (!is_written(self, place) || strcmp(place->key, key) != 0 ||
            node->start_mark.index < self->characters_copied)
            continue;
        advance_to(self, node->start_mark.index, true);
        fputs(value_text(self, place).text, self->out);
        advance_to(self, node->end_mark.index, false);
        self->values_written++;
    }
}

// NOLINTNEXTLINE(misc-no-recursion): the library has refused a file that nests deeply
static void rewrite_node(rewriter *self, const yaml_node_t *node, const char *key)
{
    if (node->type == YAML_SCALAR_NODE)
        rewrite_scalar(self, node, key);
    if (node->type != YAML_MAPPING_NODE)
        return;
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++) {
        const char *name =
            (const char *)yaml_document_get_node(&self->tree, pair->key)->data.scalar.value;
        char joined[256];
        snprintf(joined, sizeof joined, "%s%s%s", key, key[0] ? "." : "", name);
        rewrite_node(self, yaml_document_get_node(&self->tree, pair->value),
                     strcmp(name, "value") == 0 ? key : joined);
    }
}

static bool write_file(FILE *out, void *context, model_error *error)
{
    rewriter *self = context;
    self->out = out;
    self->copied_to = self->text + (starts_with(self->text, "\xEF\xBB\xBF") ? 3 : 0);
    yaml_parser_t parser;
    must_have(yaml_parser_initialize(&parser) ? &parser : NULL);
    yaml_parser_set_input_string(&parser, (const unsigned char *)self->copied_to,
                                 strlen(self->copied_to));
    bool parsed = yaml_parser_load(&parser, &self->tree);
    yaml_parser_delete(&parser);
    if (parsed) {
        const yaml_node_t *root = yaml_document_get_root_node(&self->tree);
        if (root)
            rewrite_node(self, root, "");
        yaml_document_delete(&self->tree);
    }
    fputs(self->copied_to, out);
    return (parsed && self->values_written == count_written(self)) ||
           error_set(error,
                     "%s: cannot find every fitted value; write each as plain UTF-8 text, "
                     "with no alias",
                     self->file);
}

static bool read_text(rewriter *self, model_error *error)
{
    FILE *stream = fopen(self->file, "rb");
    if (!stream)
        return error_set(error, "cannot read %s: %s", self->file, strerror(errno));
    self->text[fread(self->text, 1, MAX_FILE_BYTES, stream)] = '\0';
    bool ok = !ferror(stream) || error_set(error, "cannot read %s", self->file);
    fclose(stream);
    return ok;
}

/* A folder that cannot be made shows when the file cannot be written. */
static const char *make_path_of_copy(const rewriter *self, const char *folder, char path[PATH_MAX])
{
    const char *below = self->file + strlen(self->source->folder) + 1;
    mkdir(folder, 0777);
    snprintf(path, PATH_MAX, "%s/%.*s", folder, (int)strcspn(below, "/"), below);
    mkdir(path, 0777);
    snprintf(path, PATH_MAX, "%s/%s", folder, below);
    return path;
}

bool database_rewrite(const database *self, const interval_widths *widths, const char *folder,
                      bool force, model_error *error)
{
    char *text = allocate(MAX_FILE_BYTES + 1, 1);
    bool ok = true;
    for (size_t i = 0; ok && i < self->files.count; i++) {
        rewriter file = {self, widths, self->files.names[i], text, .out = NULL};
        char path[PATH_MAX];
        output_target target = {folder ? make_path_of_copy(&file, folder, path) : file.file,
                                force || !folder};
        if (folder || count_written(&file) > 0)
            ok = read_text(&file, error) && output_write_whole(target, write_file, &file, error);
    }
    free(text);
    return ok;
}
