#include "refit/rewrite.h"

#include "common/whole_output.h"
#include "fit/parameter_text.h"
#include "measure/support/allocate.h"
#include "measure/support/inputs.h"
#include "measure/support/words.h"
#include "measure/text/line_words.h"
#include "refit/stock_evidence.h"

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
    char *evidence; /* the YAML that replaces a system's `evidence` or a kernel's `timed`; NULL to
                       leave it */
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

static bool is_evidence_key(const rewriter *self, const char *name)
{
    if (self->source->kernel)
        return strcmp(name, "timed") == 0;
    return strcmp(name, "evidence") == 0 || starts_with(name, "evidence.");
}

/* Skips a key of the top mapping, with all that stands between it and the next key. */
static void drop_top_key(rewriter *self, const yaml_node_t *root, const yaml_node_pair_t *pair)
{
    advance_to(self, yaml_document_get_node(&self->tree, pair->key)->start_mark.index, true);
    bool is_last = pair + 1 == root->data.mapping.pairs.top;
    advance_to(self,
               is_last ? root->end_mark.index
                       : yaml_document_get_node(&self->tree, pair[1].key)->start_mark.index,
               false);
}

/* Adds the evidence as the last key of the top mapping. */
static bool append_evidence(rewriter *self, const yaml_node_t *root)
{
    if (root->data.mapping.style == YAML_FLOW_MAPPING_STYLE || root->start_mark.column > 0)
        return false;
    const char *from = self->copied_to;
    advance_to(self, root->end_mark.index, true);
    if (self->copied_to > from && self->copied_to[-1] != '\n')
        fputc('\n', self->out);
    fputs(self->evidence, self->out);
    return true;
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
        if (!key[0] && self->evidence && is_evidence_key(self, name)) {
            drop_top_key(self, node, pair);
            continue;
        }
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
    bool has_evidence = !self->evidence;
    if (parsed) {
        const yaml_node_t *root = yaml_document_get_root_node(&self->tree);
        if (root)
            rewrite_node(self, root, "");
        has_evidence = has_evidence || (root && append_evidence(self, root));
        yaml_document_delete(&self->tree);
    }
    fputs(self->copied_to, out);
    if (parsed && !has_evidence)
        return error_set(error,
                         "%s: cannot write its evidence; start each top key on a line of its own, "
                         "with no indent or braces",
                         self->file);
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

static bool write_evidence(yaml_writer *yaml, const rewriter *self, size_t left_out,
                           model_error *error)
{
    const fit_problem *problem = &self->source->problem;
    if (self->source->kernel) {
        char *timings = stock_kernel_timings(problem, left_out);
        yaml_write_lines(yaml, "timed", timings);
        free(timings);
        return true;
    }
    model_system *system = NULL;
    if (model_system_open(self->file, &system, error) != MODEL_OK)
        return false;
    evidence_record record = stock_evidence(problem, system, left_out);
    evidence_record_write(yaml, &record, "the timings that the database was fitted to");
    free(record.timings);
    model_system_close(system);
    return true;
}

/* Sets `evidence` if the file holds some: each system's for the library, or a kernel's own. */
static bool compose_evidence(rewriter *self, size_t left_out, model_error *error)
{
    if (self->source->kernel ? !database_is_kernel_file(self->source, self->file)
                             : !starts_with(self->file + strlen(self->source->folder), "/systems/"))
        return true;
    size_t length = 0;
    FILE *out = must_have(open_memstream(&self->evidence, &length));
    yaml_writer *yaml = yaml_writer_open(out);
    bool ok = write_evidence(yaml, self, left_out, error);
    ok = yaml_writer_close(yaml, error) && ok;
    fclose(out);
    return ok;
}

bool database_rewrite(const database *self, const rewrite_request *request, model_error *error)
{
    const char *folder = request->folder;
    char *text = allocate(MAX_FILE_BYTES + 1, 1);
    bool ok = true;
    /* Without a folder, the user has asked for the database to be changed in place. */
    if (!folder)
        inputs_forget();
    for (size_t i = 0; folder && i < self->files.count; i++)
        input_note(self->files.names[i]);
    for (size_t i = 0; ok && i < self->files.count; i++) {
        rewriter file = {self, request->widths, self->files.names[i], text, .out = NULL};
        char path[PATH_MAX];
        output_target target = {folder ? make_path_of_copy(&file, folder, path) : file.file,
                                request->force || !folder};
        ok = !request->records_evidence || compose_evidence(&file, request->left_out, error);
        if (ok && (folder || file.evidence || count_written(&file) > 0))
            ok = read_text(&file, error) && output_write_whole(target, write_file, &file, error);
        free(file.evidence);
    }
    free(text);
    return ok;
}
