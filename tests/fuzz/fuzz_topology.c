/* A libFuzzer target for the parser of topologies that FUZZED_FORMAT names, and for the system
 * file that is made of what it read. */
#include "fuzz/fuzz_input.h"
#include "measure/support/allocate.h"
#include "topology/system_file.h"

#include <stdlib.h>

/* Opening every stock system for each input would leave little time for the parser. */
static const char *base_for(size_t size_bytes)
{
    static const char *const bases[] = {"dgx-h100", "dgx1-v100", "pcie-a100-bridged", "hgx-a100x4",
                                        "gb200-nvl72"};
    return size_bytes % 64 == 0 ? NULL : bases[size_bytes % COUNT_OF(bases)];
}

void fuzz_input(input_file *input, size_t size_bytes)
{
    node_survey survey = {.input = input, .node = allocate(1, sizeof(node_facts))};
    const text_format *format = &FUZZED_FORMAT;
    formats_read(input, &format, 1, &survey);
    if (survey.found_any && !input->failed) {
        FILE *out = must_have(fopen("/dev/null", "w"));
        model_error error;
        system_request request = {
            .node = survey.node, .base = base_for(size_bytes), .sources = &(name_list){0}};
        require(system_file_write(out, &request, &error));
        fclose(out);
    }
    free(survey.node);
}
