#include "measure/systems/lineage.h"

#include "measure/support/inputs.h"
#include "measure/support/names.h"
#include "measure/support/words.h"
#include "measure/systems/parameters.h"

#include <string.h>
#include <sys/stat.h>

typedef bool system_test(const model_system *system, const char *text);

bool names_a_path(const char *name_or_path)
{
    const char *suffix = strrchr(name_or_path, '.');
    return strchr(name_or_path, '/') ||
           (suffix && (same_word(suffix, ".yaml") || same_word(suffix, ".yml")));
}

static bool is_same_file(const char *first, const char *second)
{
    struct stat left;
    struct stat right;
    return stat(first, &left) == 0 && stat(second, &right) == 0 && left.st_dev == right.st_dev &&
           left.st_ino == right.st_ino;
}

/* Opens the system that this one extends. Every file sets `name`, so the file of the value that it
 * replaced is the parent. NULL for a stock system, whose own parent is other hardware. */
static model_system *open_parent(const model_system *system)
{
    static const char stock_folder[] = "systems/";
    model_parameter name = parameter_named(system, "name");
    const char *origin = name.prior_origin;
    if (!strchr(origin, '.') && strstr(origin, stock_folder) == origin)
        origin += strlen(stock_folder);
    model_system *parent = NULL;
    if (origin[0] && strcmp(origin, "default") != 0 &&
        strstr(name.origin, stock_folder) != name.origin)
        model_system_open(origin, &parent, NULL);
    return parent;
}

static bool any_passes(const model_system *system, system_test *test, const char *text)
{
    enum {
        MAX_ANCESTORS = 16 /* a file named like the stock system that it extends opens itself */
    };
    bool passes = test(system, text);
    model_system *ancestor = open_parent(system);
    for (int depth = 0; ancestor && !passes && depth < MAX_ANCESTORS; depth++) {
        passes = test(ancestor, text);
        model_system *next = open_parent(ancestor);
        model_system_close(ancestor);
        ancestor = next;
    }
    model_system_close(ancestor);
    return passes;
}

static bool has_name(const model_system *system, const char *name)
{
    return same_word(model_system_name(system), name);
}

static bool reads_file(const model_system *system, const char *path)
{
    for (size_t i = 0; i < model_system_parameter_count(system); i++)
        if (is_same_file(parameter_at(system, i).origin, path))
            return true;
    return false;
}

/* Never passes, so that every ancestor is visited. */
static bool note_files(const model_system *system, const char *unused)
{
    (void)unused;
    name_list files = {0};
    for (size_t i = 0; i < model_system_parameter_count(system); i++) {
        model_parameter parameter = parameter_at(system, i);
        name_list_position(&files, parameter.origin);
        name_list_position(&files, parameter.prior_origin);
    }
    for (size_t i = 0; i < files.count; i++)
        if (names_a_path(files.names[i]))
            input_note(files.names[i]);
    name_list_clear(&files);
    return false;
}

void lineage_note_inputs(const model_system *system)
{
    any_passes(system, note_files, NULL);
}

bool lineage_has_name(const model_system *system, const char *name)
{
    return any_passes(system, has_name, name);
}

bool lineage_has_file(const model_system *system, const char *path)
{
    return any_passes(system, reads_file, path);
}
