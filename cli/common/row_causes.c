#include "common/row_causes.h"

#include "common/messages.h"
#include "measure/support/allocate.h"
#include "measure/support/json_values.h"
#include "measure/support/units.h"

#include <stdlib.h>

enum {
    MAX_LISTED_CAUSES = 200
};

void row_causes_add(row_causes *self, const char *file, long line, const char *system,
                    const char *text)
{
    self->rows++;
    size_t count = self->keys.count;
    if (count >= MAX_LISTED_CAUSES) {
        system = "";
        text = "causes too many to list";
    }
    char key[2 * sizeof(model_error)];
    snprintf(key, sizeof key, "%s\n%s", text, system);
    size_t position = name_list_position(&self->keys, key);
    if (position == count) {
        self->causes = grow(self->causes, count, sizeof *self->causes);
        self->causes[count] = (row_cause){.file = file, .line = line};
        snprintf(self->causes[count].system, sizeof self->causes->system, "%s", system);
        error_set(&self->causes[count].text, "%s", text);
    }
    self->causes[position].rows++;
}

void row_causes_clear(row_causes *self)
{
    free(self->causes);
    name_list_clear(&self->keys);
}

json_t *row_causes_json(const row_causes *self)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < self->keys.count; i++) {
        const row_cause *at = &self->causes[i];
        json_array_append_new(rows, json_pack("{so sI so sI so}", "system", json_text(at->system),
                                              "rows", (json_int_t)at->rows, "file",
                                              json_text(at->file), "line", (json_int_t)at->line,
                                              "cause", json_text(at->text.message)));
    }
    return rows;
}

void row_causes_complain(const row_causes *self)
{
    for (size_t i = 0; i < self->keys.count; i++) {
        const row_cause *at = &self->causes[i];
        complain("%s:%ld: %s (%s not predicted)", at->file, at->line, at->text.message,
                 count_text((double)at->rows, "row").text);
    }
}

void row_causes_warn(const row_causes *self)
{
    for (size_t i = 0; i < self->keys.count; i++) {
        const row_cause *at = &self->causes[i];
        warn_user("%s:%ld: %s (%s)", at->file, at->line, at->text.message,
                  count_text((double)at->rows, "row").text);
    }
}
