#include "measure/support/names.h"

#include "measure/support/allocate.h"

#include <stdlib.h>
#include <string.h>

bool name_list_has(const name_list *list, const char *name)
{
    return json_object_get(list->positions, name) != NULL;
}

size_t name_list_position(name_list *list, const char *name)
{
    if (!list->positions)
        list->positions = json_object();
    const json_t *known = json_object_get(list->positions, name);
    if (known)
        return (size_t)json_integer_value(known);
    json_object_set_new_nocheck(list->positions, name, json_integer((json_int_t)list->count));
    list->names = grow(list->names, list->count, sizeof *list->names);
    list->names[list->count] = must_have(strdup(name));
    return list->count++;
}

const char *name_list_keep(name_list *list, const char *name)
{
    size_t position = name_list_position(list, name); /* may move `names` */
    return list->names[position];
}

void name_list_add(name_list *list, const char *format, ...)
{
    char text[MAX_NOTICE_BYTES];
    FORMAT_INTO(text, sizeof text, format);
    name_list_position(list, text);
}

void name_list_clear(name_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->names[i]);
    free(list->names);
    json_decref(list->positions);
    *list = (name_list){0};
}
