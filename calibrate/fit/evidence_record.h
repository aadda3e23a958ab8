/* The `evidence` keys of a system, as computed from its timings. */
#ifndef CALIBRATE_EVIDENCE_RECORD_H
#define CALIBRATE_EVIDENCE_RECORD_H

#include "common/yaml_writer.h"
#include "fit/held_out.h"

typedef struct evidence_record {
    model_evidence basis;
    char *timings; /* a line for each range, to be freed; NULL unless it is measured */
    int ranks;     /* this and the rest sum those lines up */
    int nodes;
    int least_nodes;
    unsigned ops;
} evidence_record;

/* With no timing that the system can run, the basis is `specification`. */
evidence_record evidence_record_of(const model_system *system, sample_span samples);

/* Gives the part's system this evidence, in place of that of its library, or of the kernel that its
 * samples timed. */
void held_out_set_evidence(held_out *part, const evidence_record *record);

void evidence_record_write(yaml_writer *yaml, const evidence_record *record, const char *source);

#endif
