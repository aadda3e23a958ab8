/* A group as dimensions of a device mesh: --mesh dp=4,tp=8 --dimension dp. */
#include "members.h"

#include "measure/support/errors.h"
#include "measure/support/words.h"

#include <stdio.h>
#include <string.h>

enum {
    MAX_ITEM_BYTES = 64
};

typedef struct device_mesh {
    char items[MODEL_MAX_MESH][MAX_ITEM_BYTES];
    const char *names[MODEL_MAX_MESH];
    int lengths[MODEL_MAX_MESH];
    size_t count;
} device_mesh;

/* Copies the next item of a list with commas, without the blanks before it. False at the end. */
static bool next_item(const char **text, char item[MAX_ITEM_BYTES])
{
    *text += strspn(*text, ", ");
    int length = (int)strcspn(*text, ",");
    snprintf(item, MAX_ITEM_BYTES, "%.*s", length, *text);
    *text += length;
    return length > 0;
}

static bool add_dimension(device_mesh *mesh, const char *item, model_error *error)
{
    if (mesh->count == MODEL_MAX_MESH)
        return error_set(error, "a mesh has at most %d dimensions", MODEL_MAX_MESH);
    if (strlen(item) == MAX_ITEM_BYTES - 1)
        return error_set(error, "'%s...' is too long", item);
    char *name = memcpy(mesh->items[mesh->count], item, MAX_ITEM_BYTES);
    char *equals = strchr(name, '=');
    if (!equals || equals == name)
        return error_set(error, "'%s' is not NAME=LENGTH; write a mesh such as dp=4,tp=8", item);
    *equals = '\0';
    for (size_t i = 0; i < mesh->count; i++)
        if (same_word(name, mesh->names[i]))
            return error_set(error, "'%s' is named twice", name);
    mesh->names[mesh->count] = name;
    return parse_integer(equals + 1, 1, MODEL_MAX_RANKS, &mesh->lengths[mesh->count++], error);
}

bool mesh_parse(const char *mesh_text, const char *dimensions, model_query *query,
                model_error *error)
{
    device_mesh mesh = {.count = 0};
    char item[MAX_ITEM_BYTES] = "";
    while (next_item(&mesh_text, item))
        if (!add_dimension(&mesh, item, error))
            return error_prefix(error, "--mesh: ");
    unsigned spanned = 0;
    for (int index = 0; next_item(&dimensions, item); spanned |= 1U << index)
        if (!parse_choice("dimension", item, mesh.names, mesh.count, &index, error))
            return error_prefix(error, "--dimension: ");
    int siblings = query->siblings;
    if (model_query_span_mesh(query, mesh.lengths, mesh.count, spanned, error) != MODEL_OK)
        return error_prefix(error, "--mesh: ");
    if (siblings)
        query->siblings = siblings;
    return true;
}
