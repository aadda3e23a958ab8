/* Which ports the verbs probe takes, and whose memory. Threads stand in for the nodes. */
#include "calibrate/scratch.h"

#include "measure/support/allocate.h"
#include "probes/verbs_ports.h"

#include <stdlib.h>

enum {
    NODES = 4,
    PORTS = 5,
    STORAGE_PORT = 2
};

static pci_location location_below(int root_port, int device)
{
    pci_location location = {.numa_node = root_port / 2};
    snprintf(location.path, sizeof location.path,
             "/sys/devices/pci0000:00/0000:00:0%d.0/0000:%d%d:00.0", root_port, root_port, device);
    return location;
}

/* Four GPUs, each with a 400G port on its switch; and a slower port among those. */
static session *node_with(const run_options *options, cluster_node *self, int node_count)
{
    session *run = allocate(1, sizeof *run);
    run->options = *options;
    run->world = team_of_one();
    run->nodes = self;
    run->node_count = node_count;
    run->here.port_count = PORTS;
    run->here.gpu_count = self->rank_count[GPU_RANKS] = 4;
    for (int i = 0; i < PORTS; i++) {
        int gpu = i - (i > STORAGE_PORT);
        found_port *port = &run->here.ports[i];
        *port = (found_port){{.number = 1,
                              .kind = PORT_KIND_INFINIBAND,
                              .rate_bits_per_s = i == STORAGE_PORT ? 1e11 : 4e11},
                             location_below(gpu, 1),
                             .supports_rc = true};
        snprintf(port->facts.device, sizeof port->facts.device, "mlx5_%d", i);
        snprintf(port->name, sizeof port->name, "mlx5_%d:1", i);
        run->here.gpus[gpu].location = location_below(gpu, 0);
    }
    return run;
}

static void choose_rails(team *world, void *runs)
{
    session *run = ((session **)runs)[world->rank];
    model_error why_not;
    run->world = world;
    run->runs[PROBE_VERBS] = rails_choose(run, &why_not);
}

START_TEST(a_port_that_is_down_or_slow_keeps_its_rail)
{
    const int expected[] = {0, 1, 3, 4};
    const run_options options = {0};
    cluster_node node = {0};
    session *runs[NODES];
    for (int i = 0; i < NODES; i++)
        runs[i] = node_with(&options, &node, NODES);
    runs[0]->here.ports[1].facts.is_down = true;
    runs[1]->here.ports[3].facts.rate_bits_per_s /= 2;
    for (int i = 0; i < PORTS; i++)
        runs[2]->here.ports[i].facts.is_down = true;
    team_run_threads(NODES, choose_rails, runs);
    for (int i = 0; i < NODES; i++) {
        ck_assert(runs[i]->runs[PROBE_VERBS] && runs[i]->rail_count == 4);
        for (int rail = 0; rail < 4; rail++)
            ck_assert_ptr_eq(runs[i]->rails[rail], &runs[i]->here.ports[expected[rail]]);
        free(runs[i]);
    }
}
END_TEST

START_TEST(named_devices_must_be_there_and_enough)
{
    static const char *const cases[][2] = {{"mlx5_0,mlx_3", "did you mean 'mlx5_3'"},
                                           {"mlx5_0:1", "needs two ports"},
                                           {" ", "names no device"}};
    cluster_node node = {0};
    run_options options = {.rdma_devices = cases[_i][0]};
    session *run = node_with(&options, &node, 1);
    model_error why_not;
    ck_assert(!rails_choose(run, &why_not));
    ASSERT_HAS(why_not.message, cases[_i][1]);
    free(run);
}
END_TEST

static int gpu_near(const session *run, int port)
{
    return nearest_gpu(run, &run->here.ports[port], (int[NODE_MAX_GPUS]){0});
}

START_TEST(a_port_uses_only_the_memory_of_a_gpu_beside_it)
{
    cluster_node node = {.rank_count = {4}};
    session *run = node_with(&(run_options){0}, &node, 2);
    ck_assert(gpu_near(run, 0) == 0 && gpu_near(run, 1) == 1 && gpu_near(run, 4) == 3);
    run->here.gpu_count = 1; /* as when each task sees only its own */
    ck_assert(gpu_near(run, 0) == 0 && gpu_near(run, 1) == ON_HOST && gpu_near(run, 4) == ON_HOST);
    free(run);
}
END_TEST

START_TEST(gpu_memory_is_not_reached_through_the_processor)
{
    cluster_node node = {.rank_count = {4}};
    session *run = node_with(&(run_options){0}, &node, 2);
    run->here.ports->location = location_below(7, 1);
    run->here.ports->location.numa_node = 1;
    ck_assert_int_eq(gpu_near(run, 0), ON_HOST);
    run->here.ports->location =
        (pci_location){"/sys/devices/pci0000:00/0000:00:09.0", .numa_node = 1};
    ck_assert_int_eq(gpu_near(run, 0), 2); /* a virtual machine that hides its switches */
    free(run);
}
END_TEST

START_TEST(settings_are_read_as_nccl_reads_them)
{
    static const struct {
        const char *text;
        int value;
    } cases[] = {{"106", 106}, {"0x6a", 106}, {"0", 0}, {"-1", 7}, {"256", 7}, {"", 7}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        setenv("NCCL_IB_TC", cases[i].text, 1);
        settings_read("nccl", 0);
        ck_assert_int_eq(setting_up_to("NCCL_IB_TC", 255, 7), cases[i].value);
    }
    unsetenv("NCCL_IB_TC");
    settings_read("nccl", 0);
    ck_assert_int_eq(setting_up_to("NCCL_IB_TC", 255, 7), 7);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("rails");
    TCase *tests = scratch_case(suite, "rails");
    tcase_add_test(tests, a_port_that_is_down_or_slow_keeps_its_rail);
    tcase_add_loop_test(tests, named_devices_must_be_there_and_enough, 0, 3);
    tcase_add_test(tests, a_port_uses_only_the_memory_of_a_gpu_beside_it);
    tcase_add_test(tests, gpu_memory_is_not_reached_through_the_processor);
    tcase_add_test(tests, settings_are_read_as_nccl_reads_them);
    return suite;
}
