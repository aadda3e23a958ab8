/* A libFuzzer target for what `calibrate check` reads besides timings: settings and debug lines. */
#include "fuzz/fuzz_input.h"
#include "measure/check/find_system.h"
#include "measure/support/nccl_settings.h"

void fuzz_input(input_file *input, size_t size_bytes)
{
    (void)size_bytes;
    FILE *file = tmpfile();
    require(file != NULL);
    char block[4096];
    for (size_t count; (count = fread(block, 1, sizeof block, input->stream)) > 0;)
        require(fwrite(block, 1, count, file) == count && fflush(file) == 0);
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(file));
    report files = {0};
    cluster_facts shown;
    model_error error = {""};
    if (report_read(&files, (char *[]){path}, 1, (import_hints){0}, &error) &&
        cluster_facts_find(&shown, &files, &error)) {
        require(shown.nics >= 0 && shown.nic_bits_per_s >= 0);
        for (size_t i = 0; i < files.timings.count; i++)
            require(files.timings.items[i].clues->has_timings);
    } else {
        require(error.message[0] != '\0');
    }
    for (size_t i = 0; i < files.run_count; i++) {
        choice_set allowed = 0;
        nccl_allowed_choices(MODEL_WORDS_ALGORITHM, files.runs[i]->of[SET_ALGO].value, 0,
                             MODEL_ALL_REDUCE, &allowed, &error);
    }
    report_clear(&files);
    fclose(file);
}
