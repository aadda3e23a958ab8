#include "request/request.h"

#include "measure/support/allocate.h"
#include "measure/support/words.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* A setting among those of the same name. Cases are numbered in mixed radix, with one digit for
 * each name, which says which of its values to take. */
typedef struct setting_digit {
    size_t value;  /* its place among the settings of its name */
    size_t radix;  /* how many those are */
    size_t weight; /* the product of the radixes of earlier names */
} setting_digit;

void request_add_options(request *self, const option_spec *options, size_t count)
{
    assert(self->line.option_count + count <= MAX_OPTIONS);
    memcpy(self->options + self->line.option_count, options, count * sizeof *options);
    self->line.option_count += count;
}

void request_start(request *self, bool compares_values, const option_spec *options, size_t count)
{
    *self = (request){.compares_values = compares_values, .line.options = self->options};
    option_spec shared[] = {
        {"system", "NAME", "a preset from `flitwise list`, or a YAML file; repeat it to compare",
         .values = &self->system_names},
        SET_OPTION(&self->settings),
        {"what-if", "NAME=VALUE", "also show the system with this one change; may be repeated",
         .values = &self->what_ifs},
        FORMAT_OPTION(&self->format),
        {"batch", "FILE", "predict each row of a CSV file, or of standard input for -",
         .value = &self->batch},
    };
    if (compares_values)
        shared[1].help =
            "change a parameter that `flitwise show` lists; repeat a name to compare its values";
    request_add_options(self, shared, COUNT_OF(shared));
    request_add_options(self, options, count);
    self->batch_option_count = self->line.option_count;
}

option_spec *request_add_fields(request *self, const input_field *fields, void *record)
{
    option_spec *first = self->options + self->line.option_count;
    for (const input_field *field = fields; field->name; field++) {
        char name[64];
        snprintf(name, sizeof name, "%s", field->flag ? field->flag : field->name);
        for (char *underscore = name; (underscore = strchr(underscore, '_'));)
            *underscore = '-';
        option_spec option = {lasting_text("%s", name), field->placeholder, field->help,
                              .record = record, .field = field};
        request_add_options(self, &option, 1);
    }
    return first;
}

bool request_has(const request *self, const option_spec *option)
{
    return self->line.is_given[option - self->options];
}

void request_parse(request *self, const char *usage, const char *description, int argc, char **argv)
{
    self->line.usage = usage;
    self->line.description = description;
    options_parse(&self->line, argc, argv);
    if (self->batch && self->system_names.count > 1)
        die("--batch takes one --system; name several in a system column");
    if (self->batch && self->what_ifs.count > 0)
        die("--what-if does not go with --batch; run it again with --set");
    for (size_t i = self->batch_option_count; self->batch && i < self->line.option_count; i++)
        if (self->line.is_given[i])
            die("--%s does not go with --batch, which takes everything from the file's columns; "
                "leave it out",
                self->options[i].name);
    page_check_path(self->report);
    settings_check(&self->settings); /* before a batch prints its heading */
    if (self->explain && self->format == FORMAT_CSV)
        die("--explain does not fit in CSV; use --format table or json");
    if (!self->batch && self->system_names.count == 0)
        die("%s needs --system; `flitwise list` names the presets", argv[0]);
}

const char *next_item(const char **list, const char *separators)
{
    const char *start = *list;
    if (!start)
        return NULL;
    int length = (int)strcspn(start, separators);
    *list = start[length] ? start + length + 1 : NULL;
    return lasting_text("%.*s", length, start);
}

/* Whether the comma before `digits` looks like that of 1,024 or 16,384. A power of two is a count
 * of its own, though 64,512 too is a multiple of 1024. */
static bool may_be_thousands(int before, const char *digits)
{
    if (strlen(digits) != 3 || strspn(digits, "0123456789") != 3 || before > 999)
        return false;
    long after = strtol(digits, NULL, 10);
    bool is_power_of_two = (after & (after - 1)) == 0;
    return digits[0] == '0' || (!is_power_of_two && (before * 1000L + after) % 1024 == 0);
}

size_t read_counts(const option_spec *option, int counts[MAX_COUNTS])
{
    size_t length = 0;
    for (const char *rest = *option->value, *item; (item = next_item(&rest, ","));) {
        if (length > 0 && may_be_thousands(counts[length - 1], item))
            die("--%s: '%.80s' may be one count or two; write %d%s, or put a space after the comma",
                option->name, *option->value, counts[length - 1], item);
        if (length == MAX_COUNTS)
            die("--%s: a list has at most %d counts; use --batch for more", option->name,
                MAX_COUNTS);
        option_read_field(option, item);
        counts[length++] = *(int *)((char *)option->record + option->field->offset);
    }
    return length;
}

/* The NAME of NAME=VALUE, without the "tiers." that a user may leave off. */
static const char *name_of(const char *setting)
{
    setting += strspn(setting, " ");
    if (strncmp(setting, "tiers.", 6) == 0)
        setting += 6;
    return next_item(&setting, "=");
}

/* Returns the number of ways to choose a value for each name, or some number above the limit. */
static size_t find_digits(const option_values *settings, setting_digit *digits)
{
    size_t combinations = 1;
    for (size_t i = 0; i < settings->count; i++) {
        digits[i] = (setting_digit){.weight = combinations};
        for (size_t j = 0; j < settings->count; j++) {
            if (!same_word(name_of(settings->items[i]), name_of(settings->items[j])))
                continue;
            digits[i].radix++;
            if (j < i) {
                digits[i].value++;
                digits[i].weight = digits[j].weight;
            }
        }
        if (digits[i].value == 0 && combinations <= MAX_REPEATS)
            combinations *= digits[i].radix;
    }
    return combinations;
}

/* `what_if`, which may be NULL, replaces any setting of the same name. */
static void open_case(request *self, const char *name, const setting_digit *digits,
                      size_t combination, const char *what_if)
{
    option_values chosen = {.count = 0};
    const char *label = name;
    for (size_t i = 0; i < self->settings.count; i++) {
        const char *setting = self->settings.items[i];
        setting_digit digit = digits[i];
        size_t value =
            self->compares_values ? combination / digit.weight % digit.radix : digit.radix - 1;
        if (digit.value != value || (what_if && same_word(name_of(what_if), name_of(setting))))
            continue;
        chosen.items[chosen.count++] = setting;
        if (self->compares_values && digit.radix > 1)
            label = lasting_text("%s %s", label, setting);
    }
    if (what_if) {
        chosen.items[chosen.count++] = what_if;
        label = lasting_text("%s %s", label, what_if);
    }
    model_error error;
    model_system *system = system_open_with(name, &chosen, &error);
    die_unless(system != NULL, &error);
    self->cases[self->case_count++] = (system_case){label, system};
}

void request_open_systems(request *self, size_t max_count)
{
    setting_digit digits[MAX_REPEATS];
    size_t combinations = find_digits(&self->settings, digits);
    if (!self->compares_values)
        combinations = 1;
    if (self->system_names.count * combinations * (1 + self->what_ifs.count) > max_count ||
        self->settings.count + (self->what_ifs.count > 0) > max_count)
        die("too many to compare: give at most %zu settings, which make at most %zu systems",
            max_count, max_count);
    for (size_t i = 0; i < self->system_names.count; i++) {
        for (size_t combination = 0; combination < combinations; combination++) {
            const char *name = self->system_names.items[i];
            open_case(self, name, digits, combination, NULL);
            for (size_t j = 0; j < self->what_ifs.count; j++)
                open_case(self, name, digits, combination, self->what_ifs.items[j]);
        }
    }
}

void request_write_page(const request *self, const char *title, page_printer *body,
                        const void *context)
{
    model_error error;
    die_unless(!self->report || page_write(self->report, title, body, context, &error), &error);
}
