/* Writes fitted values back into a database's files. */
#include "refit/database.h"

#include "common/whole_output.h"
#include "measure/support/allocate.h"
#include "measure/support/inputs.h"
#include "measure/support/words.h"
#include "measure/text/line_words.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <yaml.h>

enum {
    STOCK_DIGITS = 3,
    MAX_FILE_BYTES = 256 << 10 /* the library has refused any longer one */
};

/* One file on its way to `out`. */
typedef struct rewriter {
    const database *source;
    const char *file;
    char *evidence;           /* replaces a system's `evidence` or a kernel's `timed`; or NULL */
    size_t values_left;       /* to be written */
    const char *copied_to;    /* in the old text */
    size_t characters_copied; /* libyaml's marks count characters, not bytes */
    yaml_document_t tree;
    FILE *out;
} rewriter;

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
    size_t index = database_find_constant(self->source, self->file, key);
    const constant *which = index == NO_CONSTANT ? NULL : &self->source->problem.constants[index];
    /* An alias points back into text that is already written. */
    if (!which || !which->is_free || node->start_mark.index < self->characters_copied)
        return;
    advance_to(self, node->start_mark.index, true);
    fputs(parameter_text(constant_value(which, which->coordinate), which->unit, STOCK_DIGITS).text,
          self->out);
    advance_to(self, node->end_mark.index, false);
    self->values_left--;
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
static void append_evidence(rewriter *self, const yaml_node_t *root)
{
    if (!root || root->data.mapping.style == YAML_FLOW_MAPPING_STYLE || root->start_mark.column > 0)
        die("%s: cannot write its evidence; start each top key on a line of its own, with no "
            "indent or braces",
            self->file);
    const char *from = self->copied_to;
    advance_to(self, root->end_mark.index, true);
    if (self->copied_to > from && self->copied_to[-1] != '\n')
        fputc('\n', self->out);
    fputs(self->evidence, self->out);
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

static void rewrite_text(rewriter *self, const char *text)
{
    self->copied_to = text + (starts_with(text, "\xEF\xBB\xBF") ? 3 : 0);
    yaml_parser_t parser;
    must_have(yaml_parser_initialize(&parser) ? &parser : NULL);
    yaml_parser_set_input_string(&parser, (const unsigned char *)self->copied_to,
                                 strlen(self->copied_to));
    bool is_parsed = yaml_parser_load(&parser, &self->tree);
    yaml_parser_delete(&parser);
    const yaml_node_t *root = is_parsed ? yaml_document_get_root_node(&self->tree) : NULL;
    if (root)
        rewrite_node(self, root, "");
    if (is_parsed && self->evidence)
        append_evidence(self, root);
    if (!is_parsed || self->values_left > 0)
        die("%s: cannot find every fitted value; write each as plain UTF-8 text, with no alias",
            self->file);
    yaml_document_delete(&self->tree);
    fputs(self->copied_to, self->out);
}

static bool write_file(FILE *out, void *context, model_error *error)
{
    (void)error;
    rewriter *self = context;
    self->out = out;
    FILE *in = fopen(self->file, "rb");
    char *text = allocate(MAX_FILE_BYTES + 1, 1);
    if (!in || (fread(text, 1, MAX_FILE_BYTES, in) < MAX_FILE_BYTES && ferror(in)))
        die("cannot read %s: %s", self->file, strerror(errno));
    fclose(in);
    rewrite_text(self, text);
    free(text);
    return true;
}

/* A folder that cannot be made shows when the file cannot be written. */
static const char *make_path_of_copy(const rewriter *self, const char *folder)
{
    const char *below = database_path_within(self->source, self->file);
    mkdir(folder, 0777);
    mkdir(lasting_text("%s/%.*s", folder, (int)strcspn(below, "/"), below), 0777);
    return lasting_text("%s/%s", folder, below);
}

void database_rewrite(const database *self, evidence_source *evidence)
{
    const refit_job *job = self->job;
    /* Without --output, the user has asked for the database to be changed in place. */
    if (!job->output)
        inputs_forget();
    for (size_t i = 0; job->output && i < self->files.count; i++)
        input_note(self->files.names[i]);
    for (size_t i = 0; i < self->files.count; i++) {
        rewriter file = {.source = self, .file = self->files.names[i]};
        if (evidence && database_has_evidence_in(self, file.file))
            file.evidence = evidence(self, file.file);
        for (size_t j = 0; j < self->problem.constant_count; j++)
            file.values_left +=
                self->problem.constants[j].is_free && self->places[j].file == file.file;
        output_target target = {job->output ? make_path_of_copy(&file, job->output) : file.file,
                                job->force || !job->output};
        model_error error;
        if (job->output || file.evidence || file.values_left > 0)
            die_unless(output_write_whole(target, write_file, &file, &error), &error);
        free(file.evidence);
    }
}
