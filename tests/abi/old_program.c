/* A program from the time of smaller structs. It declares them itself, without today's header, and
 * runs against today's shared library. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef struct old_query {
    size_t size;
    int op;
    int ranks;
    int64_t bytes;
} old_query;

typedef struct old_prediction {
    size_t size;
    double time_s;
    double low_s;
    double high_s;
} old_prediction;

int model_system_open(const char *name, void **system, void *error);
int model_predict(const void *system, const old_query *query, old_prediction *prediction);
void model_system_close(void *system);

int main(void)
{
    /* What follows each struct would be refused if it were read, and must not be written. */
    struct {
        old_query query;
        unsigned char after_query[256];
        old_prediction prediction;
        unsigned char after_prediction[256];
    } memory;
    memset(&memory, 0xff, sizeof memory);
    memory.query = (old_query){.size = sizeof(old_query), .ranks = 64, .bytes = 1 << 30};
    memory.prediction = (old_prediction){.size = sizeof(old_prediction)};

    void *system = NULL;
    int failed = model_system_open("dgx-h100", &system, NULL) ||
                 model_predict(system, &memory.query, &memory.prediction);
    model_system_close(system);
    const old_prediction *answer = &memory.prediction;
    printf("%g s, from %g to %g\n", answer->time_s, answer->low_s, answer->high_s);
    return failed ||
           !(1e-3 < answer->low_s && answer->low_s < answer->time_s &&
             answer->time_s < answer->high_s && answer->high_s < 2e-2) ||
           memcmp(memory.after_query, memory.after_prediction, sizeof memory.after_query) != 0;
}
