/* `calibrate topology`, judged by the system that its file opens as. */
#include "calibrate/scratch.h"

#include "measure/support/allocate.h"
#include "measure/topology/preset.h"

#include <flitwise/model.h>
#include <stdio.h>
#include <unistd.h>

static const char *topology_named(const char *name)
{
    return fixture(text_printf("topologies/%s", name));
}

static model_system *open_yaml(const char *yaml)
{
    model_system *system = NULL;
    model_error error = {""};
    ck_assert_msg(model_system_open_text(yaml, strlen(yaml), &system, &error) == MODEL_OK, "%s",
                  error.message);
    return system;
}

static const char *yaml_of(const char *flags, const char *text)
{
    outcome result = run_calibrate(text_printf("topology %s -", flags), text);
    ck_assert_msg(result.status == 0, "%s", result.err);
    return result.out;
}

static const char *setting(const char *yaml, const char *name)
{
    model_system *system = open_yaml(yaml);
    model_parameter parameter = MODEL_PARAMETER_INIT;
    ck_assert_int_eq(model_system_find_parameter(system, name, &parameter, NULL), MODEL_OK);
    const char *text = text_printf("%s", parameter.text);
    model_system_close(system);
    return text;
}

/* For each tier "topology:accelerators links-for-each x link", such as "switch:8 18xnvlink4". */
static const char *tiers_of(const char *yaml)
{
    model_system *system = open_yaml(yaml);
    const char *text = "";
    for (int i = 0; i < model_system_tier_count(system); i++) {
        model_tier tier = MODEL_TIER_INIT;
        model_link link = MODEL_LINK_INIT;
        model_system_tier(system, i, &tier, &link);
        text = text_printf("%s%s%s:%d %gx%s", text, i > 0 ? ", " : "", tier.topology,
                           tier.accelerators, tier.links_per_accelerator, link.name);
    }
    model_system_close(system);
    return text;
}

/* `cells` has a letter for each pair: a digit or a letter from 'a' (10) for NVLinks, P for PIX,
 * N for NODE and S for SYS. Spaces end the rows. */
static const char *matrix(int gpus, const char *cells)
{
    const char *text = "";
    for (int gpu = 0; gpu < gpus; gpu++)
        text = text_printf("%s\tGPU%d", text, gpu);
    text = text_printf("%s\tCPU Affinity\n", text);
    for (int gpu = 0; gpu < gpus; gpu++, cells++) {
        text = text_printf("%sGPU%d", text, gpu);
        for (int peer = 0; peer < gpus; peer++, cells++) {
            const char *path = *cells == 'P' ? "PIX" : *cells == 'N' ? "NODE" : "SYS";
            if (*cells >= 'a' || *cells <= '9')
                path = text_printf("NV%d", *cells >= 'a' ? *cells - 'a' + 10 : *cells - '0');
            text = text_printf("%s\t%s", text, peer == gpu ? " X " : path);
        }
        text = text_printf("%s\t0-7\n", text);
    }
    return text;
}

static const struct {
    int gpus;
    const char *cells;
    const char *tiers;
    const char *assumption;
} wirings[] = {
    {8, "iiiiiiii iiiiiiii iiiiiiii iiiiiiii iiiiiiii iiiiiiii iiiiiiii iiiiiiii",
     "switch:8 18xnvlink4,", "dgx-h200"},
    {4, "cccc cccc cccc cccc", "switch:4 12xnvlink3,", "in a switch"},
    {4, "2222 2222 2222 2222", "mesh:4 6xnvlink2,", "in a mesh"},
    {4, "ccSS ccSS SScc SScc", "mesh:2 1xnvlink-bridge, tree:4", "peer access"},
    {4, "4N4N N4N4 4N4N N4N4", "mesh:2 4xnvlink3, switch:4", "bridged GPUs are neighbours"},
    {2, "cc cc", "mesh:2 1xnvlink-bridge, fat-tree", "a100-pcie"},
    {4, "X2S2 2X2S S2X2 2S2X", "graph:4 4xnvlink1,", "in a graph"},
    {4, "X4NN 4XNN NNXN NNNX", "switch:4 1xpcie4,", "direct links go unused"},
    {4, "SSSS SSSS SSSS SSSS", "switch:2 1xpcie4, tree:4", "NPS4"},
    {3, "NNS NNS SSX", "tree:3", "spread unevenly"},
    {1, "X", "fat-tree:0", "no active port"},
};

START_TEST(each_wiring_becomes_its_tiers)
{
    const char *yaml = yaml_of("", matrix(wirings[_i].gpus, wirings[_i].cells));
    const char *tiers = tiers_of(yaml);
    ck_assert_msg(strstr(tiers, wirings[_i].tiers) == tiers, "%s", tiers);
    ck_assert_str_eq(setting(yaml, "per_node"), text_printf("%d", wirings[_i].gpus));
    ASSERT_HAS(setting(yaml, "note"), wirings[_i].assumption);
}
END_TEST

START_TEST(each_kind_of_base_takes_any_wiring)
{
    static const char *const bases[] = {"gb200-nvl72", "hgx-a100x4",        "dgx1-v100",
                                        "pcie-gen3",   "pcie-a100-bridged", "ascend-910c",
                                        "tpu-v4"};
    const char *text = matrix(wirings[_i].gpus, wirings[_i].cells);
    for (size_t i = 0; i < COUNT_OF(bases); i++) {
        const char *base = bases[i];
        const char *yaml = yaml_of(text_printf("--base %s", base), text);
        ASSERT_HAS(yaml, text_printf("\nextends: %s\n", base));
        ck_assert_str_eq(setting(yaml, "per_node"), text_printf("%d", wirings[_i].gpus));
    }
}
END_TEST

START_TEST(tools_add_to_each_other)
{
    write_text("gpus", topology_named("nvidia_smi_mesh.txt"));
    ASSERT_HAS(tiers_of(yaml_of("", read_text("gpus"))), "mesh:4 12xnvlink3, fat-tree:0 0.5x");
    write_text("ports", topology_named("ibstat.txt"));
    const char *yaml = yaml_of("gpus ports", topology_named("ibv_devinfo.txt"));
    ck_assert_str_eq(tiers_of(yaml), "mesh:4 12xnvlink3, fat-tree:0 0.5xroce-200g");
    ck_assert_str_eq(setting(yaml, "network.link.max_payload"), "1024 B");
    ASSERT_HAS(setting(yaml, "note"), "another kind or rate (1) carry no collectives");
    ASSERT_HAS(setting(yaml, "note"), "ports that are down (1)");
}
END_TEST

START_TEST(xml_gives_the_generation_and_the_slots)
{
    const char *yaml = yaml_of("", topology_named("nccl_dump.xml"));
    ck_assert_str_eq(tiers_of(yaml), "switch:2 18xnvlink5, fat-tree:0 0.5xib-edr");
    ASSERT_HAS(setting(yaml, "library.name"), "blackwell");
    ck_assert_str_eq(setting(yaml, "network.via.name"), "pcie4");
    ck_assert_str_eq(setting(yaml, "network.via.lanes"), "8");
    ASSERT_HAS(setting(yaml, "note"), "the job that dumped the XML");
}
END_TEST

START_TEST(a_rate_with_no_stock_link_is_written_net_of_its_line_code)
{
    const char *text = replaced(topology_named("ibv_devinfo.txt"), "Ethernet", "InfiniBand");
    ck_assert_str_eq(setting(yaml_of("", replaced(text, "50.0", "14.0")), "network.link.rate"),
                     "54.3 Gb/s");
    ck_assert_str_eq(setting(yaml_of("", replaced(text, "50.0", "10.0")), "network.link.rate"),
                     "32 Gb/s");
}
END_TEST

static const char *const fixtures[] = {"nvidia_smi_mesh.txt", "nvidia_smi_pcie.txt", "ibstat.txt",
                                       "ibv_devinfo.txt", "nccl_dump.xml"};

START_TEST(sees_through_every_disguise)
{
    const char *text = topology_named(fixtures[_i]);
    const char *plain = yaml_of("--base dgx-a100", text);
    for (int disguise = 0; disguise < DISGUISE_COUNT; disguise++)
        ck_assert_msg(strcmp(yaml_of("--base dgx-a100", disguised(text, disguise)), plain) == 0,
                      "%s as %d", fixtures[_i], disguise);
}
END_TEST

START_TEST(a_trimmed_matrix_is_read_and_a_peer_access_matrix_is_not)
{
    const char *whole = matrix(2, "cc cc");
    const char *trimmed = replaced(replaced(whole, "\tCPU Affinity", ""), "\t0-7", "");
    const char *peer_access = replaced(trimmed, "NV12", "OK");
    ck_assert_str_eq(yaml_of("", text_printf("%s%s", peer_access, trimmed)), yaml_of("", whole));
    assert_bad_input("topology -", peer_access, "unknown format");
}
END_TEST

static void assert_refused(const char *text, const char *message)
{
    assert_bad_input("topology --output system.yaml -", text, message);
    ck_assert(access("system.yaml", F_OK) != 0);
}

static const char *cut_before(const char *name, const char *part)
{
    const char *text = topology_named(name);
    ASSERT_HAS(text, part);
    return text_printf("%.*s", (int)(strstr(text, part) - text), text);
}

START_TEST(cut_and_unknown_files_get_their_cause)
{
    assert_refused("", "the file is empty");
    assert_refused(fixture("logs/perftest.txt"), "unknown format");
    assert_refused(cut_before("nvidia_smi_pcie.txt", "\nGPU3"), ":1: this matrix is cut off");
    assert_refused(cut_before("nvidia_smi_pcie.txt", "SYS\t0-31"), ":2: expected the row of GPU0");
    assert_refused(cut_before("ibstat.txt", "00\n"), ":3: this port is cut off");
    assert_refused(cut_before("ibv_devinfo.txt", "\t\tport:"), ":1: this device is cut off");
    assert_refused(cut_before("nccl_dump.xml", "</cpu>"), "the XML is cut off or damaged");
}
END_TEST

START_TEST(a_wrapped_matrix_does_not_lose_its_nics)
{
    assert_bad_input("topology -",
                     "\tGPU0\tGPU1\tNIC0\nNIC1\tCPU Affinity\n"
                     "GPU0\t X \tNV4\tPIX\nSYS\t0-7\nGPU1\tNV4\t X \tSYS\nPIX\t0-7\n",
                     "lines are wrapped");
}
END_TEST

START_TEST(rocm_smi_gives_amd_links)
{
    const char *text = topology_named("rocm_smi.txt");
    const char *yaml = yaml_of("", text);
    ASSERT_HAS(tiers_of(yaml), "mesh:4 3xxgmi-mi300,");
    for (int disguise = 0; disguise < DISGUISE_COUNT; disguise++)
        ck_assert_str_eq(yaml_of("--base amd-mi300x", disguised(text, disguise)),
                         yaml_of("--base amd-mi300x", text));
    const char *pcie = yaml_of("", replaced(text, "XGMI", "PCIE"));
    ASSERT_HAS(pcie, "extends: amd-");
    ASSERT_HAS(tiers_of(pcie), "switch:2 1xpcie");
    const char *ring =
        replaced(replaced(text, "0      15     15     15", "0 15 15 30"), "GPU3   15", "GPU3   30");
    ASSERT_HAS(yaml_of("", ring), "[0, 4, 1, 0]");
}
END_TEST

START_TEST(rocm_smi_that_is_cut_or_lopsided_is_refused)
{
    const char *text = topology_named("rocm_smi.txt");
    assert_bad_input("topology -", text_printf("%.100s", text), "cut off or wrapped");
    assert_bad_input("topology -", replaced(text, "   GPU3\n", "\nGPU3\n"), "cut off or wrapped");
    assert_bad_input("topology -", replaced(text, "Link Type", "Access"),
                     "no matrix of link types");
    assert_bad_input("topology -", replaced(text, "GPU3   XGMI", "GPU3   PCIE"), "not symmetric");
}
END_TEST

START_TEST(contradictions_are_refused)
{
    const char *ports = topology_named("ibstat.txt");
    assert_refused(text_printf("%s%s", ports, replaced(ports, "Rate: 200", "Rate: 400")),
                   "port 1 of mlx5_0 had another state or rate before");
    assert_refused(text_printf("%s%s", matrix(2, "cc cc"), matrix(2, "44 44")), "links differ");
    assert_refused(replaced(ports, "Rate: 200", "Rate: 2e20"), ":3: a port's rate of 2e+20 Gb/s");
    assert_refused(matrix(2, "cc 44"), "not symmetric");
}
END_TEST

START_TEST(xml_limits_hold_and_entities_are_never_expanded)
{
    const char *deep = "<system version=\"1\">";
    for (int depth = 0; depth < 40; depth++)
        deep = text_printf("%s<pci>", deep);
    assert_refused(deep, "nested more than 32 deep");
    assert_refused("<!DOCTYPE system [<!ENTITY a \"0x030200\">]>\n"
                   "<system version=\"1\"><pci class=\"&a;\"/></system>\n",
                   "undefined entity");
}
END_TEST

START_TEST(a_file_name_stays_text)
{
    const char *name = "a\":\nper_node:\t1\n#{\xFF";
    write_text(name, topology_named("nvidia_smi_mesh.txt"));
    outcome result = run_calibrate(text_printf("topology %s", name), "");
    ck_assert_str_eq(setting(result.out, "per_node"), "4");
    ASSERT_HAS(result.out, "\"the topology in a\\\":\\nper_node:\\t1\\n#{?\"\n");
}
END_TEST

START_TEST(a_base_file_is_found_from_anywhere)
{
    write_text("mine.yaml", "format: 1\nextends: hgx-a100x4\ntiers: {network: {rails: false}}\n");
    const char *yaml = yaml_of("--base mine.yaml", topology_named("nvidia_smi_mesh.txt"));
    ASSERT_HAS(yaml, "\nextends: \"/");
    ck_assert_str_eq(setting(yaml, "network.rails"), "off");
    assert_bad_input("topology --output mine.yaml -", topology_named("ibstat.txt"), "--force");
}
END_TEST

static const struct {
    const char *device;
    const char *accelerator; /* NULL for other hardware with a near name */
    bool is_on_a_board;
} devices[] = {
    {"NVIDIA H100 80GB HBM3", "h100-sxm", true},
    {"A100-SXM4-40GB", "a100-sxm-40gb", true},
    {"NVIDIA GH200 480GB", "gh200", true},
    {"NVIDIA H200 NVL", "h200-nvl", false},
    {"NVIDIA A100 80GB PCIe", "a100-pcie", false},
    {"AMD Instinct MI250X / MI250", "mi250x-die", true},
    {.device = "NVIDIA A100-PCIE-40GB"},
    {.device = "NVIDIA H20-3e"},
    {.device = "NVIDIA H100"},
    {.device = ""},
};

START_TEST(a_device_is_known_by_its_whole_name)
{
    const char *accelerator = accelerator_of_device(devices[_i].device);
    ck_assert_pstr_eq(accelerator, devices[_i].accelerator);
    ck_assert(!accelerator || accelerator_is_on_a_board(accelerator) == devices[_i].is_on_a_board);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("topology");
    TCase *tests = scratch_case(suite, "all");
    tcase_add_loop_test(tests, each_wiring_becomes_its_tiers, 0, COUNT_OF(wirings));
    tcase_add_loop_test(tests, each_kind_of_base_takes_any_wiring, 0, COUNT_OF(wirings));
    tcase_add_test(tests, tools_add_to_each_other);
    tcase_add_test(tests, xml_gives_the_generation_and_the_slots);
    tcase_add_test(tests, a_rate_with_no_stock_link_is_written_net_of_its_line_code);
    tcase_add_loop_test(tests, sees_through_every_disguise, 0, COUNT_OF(fixtures));
    tcase_add_test(tests, a_trimmed_matrix_is_read_and_a_peer_access_matrix_is_not);
    tcase_add_test(tests, cut_and_unknown_files_get_their_cause);
    tcase_add_test(tests, a_wrapped_matrix_does_not_lose_its_nics);
    tcase_add_test(tests, rocm_smi_gives_amd_links);
    tcase_add_test(tests, rocm_smi_that_is_cut_or_lopsided_is_refused);
    tcase_add_test(tests, contradictions_are_refused);
    tcase_add_test(tests, xml_limits_hold_and_entities_are_never_expanded);
    tcase_add_test(tests, a_file_name_stays_text);
    tcase_add_test(tests, a_base_file_is_found_from_anywhere);
    tcase_add_loop_test(tests, a_device_is_known_by_its_whole_name, 0,
                        sizeof devices / sizeof *devices);
    return suite;
}
