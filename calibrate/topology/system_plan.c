#include "topology/system_plan.h"

#include <stdarg.h>

void plan_assume(system_plan *plan, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    name_list_position(&plan->assumptions, text);
}

bool pcie_link_name(pcie_slot slot, char name[PRESET_NAME_BYTES])
{
    model_link link = MODEL_LINK_INIT;
    snprintf(name, PRESET_NAME_BYTES, "pcie%d", slot.generation);
    return model_link_find(name, &link, NULL) == MODEL_OK;
}
