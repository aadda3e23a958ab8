#include "prepared_correction.h"

static void build_pieces(prepared_correction *built)
{
    const correction_blend *blend = built->call->blend;
    mapped_piece *piece = built->pieces;
    double from_bytes = 0;
    while (from_bytes < (double)MODEL_MAX_BYTES && piece < built->pieces + MAX_MAPPED_PIECES) {
        double to_bytes =
            min(correction_next_bend_bytes(blend, from_bytes), (double)MODEL_MAX_BYTES);
        double from_mapped_bytes = correction_remap(blend, from_bytes).bytes;
        double to_mapped_bytes = correction_remap(blend, to_bytes).bytes;
        double slope = max((to_mapped_bytes - from_mapped_bytes) / (to_bytes - from_bytes), 0);
        *piece++ = (mapped_piece){(int64_t)to_bytes, from_bytes, from_mapped_bytes, to_mapped_bytes,
                                  slope};
        from_bytes = to_bytes;
    }
    built->most_bytes = (int64_t)from_bytes;
    for (int octave = 0, index = 0; built->most_bytes >> octave; octave++) {
        while (built->pieces[index].last_bytes < INT64_C(1) << octave)
            index++;
        built->first_piece[octave] = (unsigned char)index;
    }
}

void prepared_correction_build(prepared_correction *built, const prepared_call *call,
                               const candidate_costs *all)
{
    built->all = all;
    built->call = call;
    built->scale = call->blend->scale;
    build_pieces(built);
    curve_list curves = corrected_curves(call);
    built->most_mapped_bytes =
        envelope_build(&built->cheapest, &curves, 1) ? (double)MODEL_MAX_BYTES : 0;
}
