#include "field_flags.h"

#include "measure/support/errors.h"
#include "measure/timings/field_text.h"

#include <stdio.h>
#include <string.h>

option_spec *field_flags_declare(field_flags *flags, const input_field *fields,
                                 option_spec *options)
{
    flags->fields = fields;
    for (size_t i = 0; fields[i].name; i++, options++) {
        const input_field *field = &fields[i];
        char *name = flags->names[i];
        snprintf(name, sizeof flags->names[i], "%s", field->flag ? field->flag : field->name);
        for (char *underscore = name; (underscore = strchr(underscore, '_'));)
            *underscore = '-';
        *options = (option_spec){name, field->placeholder, field->help, .field = field};
        if (field->kind == INPUT_SWITCH)
            options->flag = &flags->switches[i];
        else
            options->value = &flags->texts[i];
    }
    return options;
}

bool field_flags_read(const field_flags *flags, void *record, model_error *error)
{
    for (size_t i = 0; flags->fields[i].name; i++) {
        const char *text = flags->switches[i] ? "true" : flags->texts[i];
        if (text && !field_parse(&flags->fields[i], text, record, error))
            return error_prefix(error, "--%s: ", flags->names[i]);
    }
    return true;
}
