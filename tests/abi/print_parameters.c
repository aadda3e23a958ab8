/* Prints each parameter that a system takes from users' files, and not from the stock database. */
#include <flitwise/model.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static void print_if_from_a_file(const model_parameter *parameter, void *path)
{
    if (!strstr(parameter->origin, ".yaml"))
        return;
    printf("%s: %s (%s) = ", (const char *)path, parameter->name,
           model_word(MODEL_WORDS_STANDING, (int)parameter->standing));
    if (isnan(parameter->value))
        printf("%s\n", parameter->text);
    else
        printf("%.9g%s\n", parameter->value, parameter->unit);
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        model_error error;
        if (model_part_visit(MODEL_PART_SYSTEM, argv[i], print_if_from_a_file, argv[i], &error)) {
            fprintf(stderr, "%s\n", error.message);
            return 1;
        }
    }
    return 0;
}
