#include "field_check.h"

#include "error.h"

static model_status refuse_field(const input_field *field, model_error *error)
{
    if (field->kind == INPUT_WORD)
        error_set(error, "unknown %s", field->name);
    else if (field->kind == INPUT_AXES)
        error_set(error, "a torus has only the axes x, y and z");
    else if (field->maximum == DBL_MAX)
        error_set(error, "%s must be %d or more", field->name, (int)field->minimum);
    else
        error_set(error, "%s must be from %d to %d%s", field->name, (int)field->minimum,
                  (int)field->maximum,
                  field->is_required || !field->minimum ? "" : ", or 0 for its default");
    return MODEL_ERROR_ARGUMENT;
}

model_status fields_check(const input_field *fields, const void *record, model_error *error)
{
    for (const input_field *field = fields; field->name; field++)
        if (!field_is_valid(field, record))
            return refuse_field(field, error);
    return MODEL_OK;
}
