/* A wrong system file is refused, with its line, the cause and the nearest valid word. */
#include "harness.h"
#include "machines.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* What follows is on line 2. */
#define H100   "extends: dgx-h100\n"
#define MI300X "extends: amd-mi300x\n"
#define MATRIX "extends: dgx1-v100\nnvlink.matrix: "

/* clang-format off */
static const struct {
    const char *yaml;
    const char *place;
    const char *cause;
} faults[] = {
    {"extends: dgx-h10", "text:1: extends: unknown system", "did you mean \"dgx-h100\""},
    {H100 "library: ncl", "text:2: library: unknown library", "did you mean \"nccl\""},
    {H100 "accelerator: h100-smx", "text:2:", "did you mean \"h100-sxm\""},
    {H100 "tiers: {network: {link: ib-nrd}}", "text:2:", "did you mean \"ib-ndr\""},
    {H100 "per_nod: 8", "text:2: unknown key", "did you mean \"per_node\""},
    {H100 "tiers:\n  network:\n    oversubscripton: 2", "text:4:", "did you mean \"tiers.network.oversubscription\""},
    {H100 "tiers: {netwrok: {nics: 4}}", "text:2:", "did you mean \"tiers.network.nics\""},
    {H100 "tiers: {network: {rate: 800 Gb/s}}", "text:2:", "did you mean \"tiers.network.link.rate\""},
    {H100 "nics: 4", "text:2:", "did you mean \"network.nics\""},
    {H100 "tiers: {fabric: {link: ib-ndr}}", "text:2:", "a new tier needs a topology"},
    {H100 "tiers: {network: roce-400g}", "text:2: tiers.network:", "`link: ib-ndr`"},
    {H100 "tiers:\n  network:", "text:3: tiers.network:", "`none` to remove it"},
    {H100 "network.topology: fat-tre", "text:2:", "did you mean \"fat-tree\""},
    {H100 "network.topology: dragonfly", "text:2:", "use one of switch, mesh"},
    {H100 "network.rails: maybe", "text:2:", "use one of off, on"},
    {H100 "algorithms: {nvsl: off}", "text:2:", "did you mean \"algorithms.nvls\""},
    {H100 "algorithms: [ring, tre]", "text:2: algorithms:", "did you mean \"tree\""},
    {H100 "algorithms: allreduce:tree", "text:2:", "one list serves every operation"},
    {H100 "algorithms: []", "text:2:", "list those to use"},
    {H100 "protocols: auto", "text:2:", "leave the key out"},
    {H100 "standing: publishd", "text:2:", "did you mean \"published\""},

    {H100 "network.link.rate: 400", "text:2: network.link.rate:", "needs a unit"},
    {H100 "network.link.rate: 400G", "text:2:", "400 Gb/s or 50 GB/s"},
    {H100 "network.link.rate: 400 Gbsp", "text:2:", "did you mean \"Gbps\""},
    {H100 "network.link.rate: 50 gb/s", "text:2:", "bits or bytes"},
    {H100 "network.link.rate: 100 GB/s bidirectional", "text:2:", "each direction or their sum"},
    {H100 "network.link.latency: 2", "text:2:", "needs a unit"},
    {H100 "network.link.latency: 1,5 us", "text:2:", "decimal point"},
    {H100 "network.link.rate: 0 Gb/s", "text:2:", "must be at least 1000 B/s"},
    {H100 "network.link.rate: -400 Gb/s", "text:2:", "is negative"},
    {H100 "network.link.rate: 1e400 Gb/s", "text:2:", "too large"},
    {H100 "network.link.efficiency: .nan", "text:2:", "is not a number"},
    {H100 "network.link.efficiency: 95", "text:2:", "must be at most 1"},
    {H100 "network.background_load: 1", "text:2:", "must be at most 0.95"},
    {H100 "network.oversubscription: 1:2", "text:2:", "must be at least 1"},
    {H100 "network.nics: 0", "text:2:", "must be at least 1"},
    {H100 "network.nics: 2.5", "text:2:", "whole number"},
    {H100 "network.nics: 99999999999999999999", "text:2:", "must be at most"},
    {H100 "network.nics:", "text:2:", "has no value"},
    {H100 "accelerator.memory: 80", "text:2:", "must be at least"},
    {H100 "network.link.mtu: 9000", "text:2:", "one of 9000 carries 4096"},
    {H100 "network.link: {signalling: 106.25 Gb/s, rate: 800 Gb/s}", "text:2:", "which is 400000 Mb/s"},
    {"extends: tpu-v4\nnetwork.link.lanes: 4", "text:2:", "known only by its whole rate"},
    {"extends: tpu-v5p\nici.link.encoding: 64/66", "text:2:", "known only by its whole rate"},

    {H100 "format: 2", "text:2: format:", "newer than this Flitwise"},
    {H100 "a_later_key: 1\nformat: 2", "text:3: format:", "newer than this Flitwise"},
    {H100 "format: one", "text:2:", "must be 1"},
    {H100 "per_node: 4\nPerNode: 8", "text:3:", "already set on line 2"},
    {H100 "network: {link: {mtu: 1024, max_payload: 2048}}", "text:2:", "already set"},
    {H100 "tiers:\n\tnetwork: {nics: 4}", "text:3:", "indent with spaces"},
    {H100 "per_node:\u00a04\nnote: x", "not valid YAML", "line 2 has a no-break space"},
    {H100 "per_node\uff1a4\nnote: x", "not valid YAML", "line 2 has a full-width colon"},
    {H100 "network:\n\u00a0 nics: 4", "text:3:", "a no-break space"},
    {"```yaml\n" H100 "```", "text:1:", "a Markdown fence"},
    {H100 "tiers: {network: {nics: 4}", "text:3:", "not valid YAML"},
    {H100 "tiers:\n  - topology: switch", "text:3:", "with no dash"},
    {H100 "title: caf\xe9 au lait", "text:2:", "UTF-8"},
    {H100 "---\nper_node: 4", "text:3:", "a second YAML document"},
    {H100 "nvlink: &a {links: 9}\nnetwork: {<<: *a}", "text:3:", "use `extends`"},
    {"extends:dgx-h100", "text:1:", "a space after each colon"},
    {"# nothing\n", "text:", "empty"},

    {"library: nccl", "per_node", "is not set"},
    {"per_node: 1\nlibrary: nccl", "text:", "no tiers"},
    {"per_node: 1\nnetwork: {topology: fat-tree, link: ib-ndr}", "text:", "no library is named"},
    {H100 "die: {topology: mesh, size: 2}", "tiers.die.link.rate", "name a link"},
    {H100 "nvlink.nics: 4", "text:2:", "does not apply to a switch"},
    {H100 "nvlink.via.lanes: 4", "text:2:", "does not apply to a switch"},
    {H100 "network.size: 4", "text:2:", "does not apply to a fat-tree"},
    {H100 "nvlink.size: 12", "text:2: tiers.nvlink.size:", "neither divides a node's 8"},
    {H100 "nvlink.size: 4", "text:2: tiers.nvlink.size:", "no scale-up tier joins more than 4"},
    {H100 "spine: {topology: fat-tree, link: ib-ndr}", "text:2:", "one fat-tree"},
    {H100 "network: {rack: 16, pod: 8}", "text:2:", "smaller than a rack"},
    {H100 "network: {via: none, gpudirect: off}", "text:2:", "needs `via`"},
    {"extends: gb200-nvl72\nper_node: 5", "text:2: per_node:", "neither divides"},
    {"extends: pcie-gen4\nper_node: 4", "text:2: per_node:", "`sockets: none`"},
    {"extends: pcie-gen4\nper_node: 2\nsockets: none", "text:2: per_node:", "more than a node's 2"},
    {"extends: dgx1-v100\nper_node: 4", "text:2: per_node:", "change its matrix"},
    {"extends: dgx1-v100\nper_node: 16", "text:2: per_node:", "no scale-up tier joins more than 8"},
    {MI300X "per_node: 4", "text:2: per_node:", "give `links` again"},
    {MI300X "per_node: 4\nxgmi.size: 4", "text:3: tiers.xgmi.size:", "give `links` again"},
    {MI300X "xgmi.links: 1", "text:2:", "links to all its peers"},
    {MACHINE(8, SCALE_UP("inner", "topology: mesh")), "tiers.inner.links", "7 peers"},

    {MATRIX "[[0, 1], [2, 0]]", "text:2:", "asymmetric: 0 has 1 links to 1, but 1 has 2 to 0"},
    {MATRIX "[[0, 1, 0], [1, 0, 0], [0, 0, 0]]", "text:2:", "disconnected: no path joins accelerators 0 and 2"},
    {MATRIX "[[1, 1], [1, 0]]", "text:2:", "diagonal"},
    {MATRIX "[[0, 1, 1], [1, 0]]", "text:2:", "row 1 has 2 entries"},
    {MATRIX "[0, 1, 1, 0]", "text:2:", "must be square"},
    {MATRIX "[[0, -1], [-1, 0]]", "text:2:", "from 0 to 255"},
    {MATRIX "[[0, 1.5], [1.5, 0]]", "text:2:", "from 0 to 255"},
    {TORUS("shape: 4x4x4x4"), "text:4:", "one to three lengths"},
    {TORUS("shape: 4x0"), "text:4:", "one to three lengths"},
    {TORUS("shape: 6x6x6, cube: 4"), "text:4:", "whole cubes"},
    {TORUS("shape: 16x16, cube: 1"), "text:4:", "three axes"},
    {TORUS("links: 1"), "tiers.inner.shape", "needs the shape"},
};
/* clang-format on */

static model_error refusal_of(const char *yaml, size_t length_bytes)
{
    model_system *system = NULL;
    model_error error = {""};
    model_status status = model_system_open_text(yaml, length_bytes, &system, &error);
    ck_assert_msg(status == MODEL_ERROR_DESCRIPTION || status == MODEL_ERROR_NOT_FOUND,
                  "<%.200s> gives status %d", yaml, status);
    ck_assert_int_eq(model_system_open_text(yaml, length_bytes, &system, NULL), status);
    ck_assert_ptr_null(system);
    return error;
}

START_TEST(a_fault_is_named_with_its_place)
{
    model_error error = refusal_of(faults[_i].yaml, strlen(faults[_i].yaml));
    assert_mentions(error.message, faults[_i].cause);
    assert_mentions(error.message, faults[_i].place);
}
END_TEST

/* A text of `start`, and then `piece` many times with its number in the place of a #. */
static const struct {
    const char *start;
    const char *piece;
    int times;
    const char *cause;
} excesses[] = {
    {H100, "# padding\n", 30000, "larger than the limit of 256 KiB"},
    {H100 "note: ", "[", 100000, "nested more than 16 deep"},
    {H100 "note: ", "{a: ", 17, "nested more than 16 deep"},
    {H100 "title: &t x\nnote: [", "*t, ", 65, "more than 64 aliases"},
    {H100, "k#: 1\n", 9000, "more than 8192 keys and values"},
    {H100, "t#: {topology: switch}\n", 5, "at most 6 tiers"},
    {H100 "? ", "long", 100, "too long"},
};

START_TEST(a_file_past_a_limit_is_refused)
{
    char *yaml = NULL;
    size_t length_bytes = 0;
    FILE *out = open_memstream(&yaml, &length_bytes);
    fputs(excesses[_i].start, out);
    for (int i = 0; i < excesses[_i].times; i++)
        for (const char *letter = excesses[_i].piece; *letter; letter++)
            (void)(*letter == '#' && letter > excesses[_i].piece ? fprintf(out, "%d", i)
                                                                 : fputc(*letter, out));
    fclose(out);
    model_error error = refusal_of(yaml, length_bytes);
    assert_mentions(error.message, excesses[_i].cause);
    free(yaml);
}
END_TEST

START_TEST(aliases_cannot_multiply_a_file)
{
    char yaml[2048];
    char *end = stpcpy(yaml, "a0: &a0 {x: 1}\n");
    for (int i = 0; i < 14; i++)
        end += sprintf(end, "a%d: &a%d {p: *a%d, q: *a%d, r: *a%d, s: *a%d}\n", i + 1, i + 1, i, i,
                       i, i);
    model_error error = refusal_of(yaml, strlen(yaml));
    assert_mentions(error.message, "once its aliases are expanded");
    static const char inside_itself[] = "a: &a {b: *a}";
    error = refusal_of(inside_itself, strlen(inside_itself));
    assert_mentions(error.message, "once its aliases are expanded");
}
END_TEST

START_TEST(a_nul_does_not_cut_a_value_short)
{
    static const char escaped[] = H100 "per_node: \"4\\0 or so\"";
    static const char raw[] = H100 "per_node: 4\0 or so";
    model_error error = refusal_of(escaped, sizeof escaped - 1);
    assert_mentions(error.message, "NUL");
    error = refusal_of(raw, sizeof raw - 1);
    assert_mentions(error.message, "text:2:");
}
END_TEST

START_TEST(quoting_part_of_a_long_value_keeps_characters_whole)
{
    char yaml[512];
    char *end = stpcpy(yaml, H100 "library: x");
    for (int i = 0; i < 150; i++)
        end = stpcpy(end, "\u00e9");
    model_error error = refusal_of(yaml, strlen(yaml));
    assert_mentions(error.message, "\u00e9?\"");
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("bad systems", &tests);
    add_table_test(tests, a_fault_is_named_with_its_place, faults);
    add_table_test(tests, a_file_past_a_limit_is_refused, excesses);
    tcase_add_test(tests, aliases_cannot_multiply_a_file);
    tcase_add_test(tests, a_nul_does_not_cut_a_value_short);
    tcase_add_test(tests, quoting_part_of_a_long_value_keeps_characters_whole);
    return suite;
}
