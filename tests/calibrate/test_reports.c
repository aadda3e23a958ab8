/* `calibrate check` on what people post: logs with settings, debug lines and topologies. */
#include "calibrate/synthetic.h"

#include "measure/check/faults.h"

#include <math.h>
#include <sys/stat.h>

#define H100       "NVIDIA H100 80GB HBM3"
#define A100       "NVIDIA A100-SXM4-80GB"
#define INFO(text) "node0:41:77 [0] NCCL INFO " text "\n"
#define FOUR_NICS  "[0]mlx5_0:1/IB [1]mlx5_1:1/IB [2]mlx5_2:1/IB [3]mlx5_3:1/IB "
#define EIGHT_NICS                                                                                 \
    INFO("NET/IB : Using " FOUR_NICS                                                               \
         "[4]mlx5_4:1/IB [5]mlx5_5:1/IB [6]mlx5_6:1/IB [7]mlx5_7:1/IB [RO]")

/* A run of nccl-tests whose bus bandwidth approaches `gb_per_s`. */
typedef struct posted_run {
    const char *before; /* a command line, or debug lines */
    const char *gpu;    /* NULL if the list of ranks is cut */
    int ranks;
    int nodes;
    double gb_per_s;
    const char *op;  /* all_reduce */
    int first_power; /* 28; sizes double up to 2^last_power */
    int last_power;  /* 33 */
    double latency_us;
} posted_run;

static const char *log_of(posted_run run)
{
    const char *name = run.op ? run.op : "all_reduce";
    int op = 0;
    model_parse_word(MODEL_WORDS_OP, name, &op, NULL);
    const char *log = text_printf("%s# Collective test starting: %s_perf\n", run.before, name);
    int per_node = run.ranks / run.nodes;
    for (int rank = 0; run.gpu && rank < run.ranks; rank++)
        log = text_printf("%s#  Rank %d Group 0 Pid 41 on node%d device %d [0x%x] %s\n", log, rank,
                          rank / per_node, rank % per_node, rank % per_node, run.gpu);
    log = text_printf("%s# size count type redop root time algbw busbw #wrong\n", log);
    double factor = model_bus_factor((model_op)op, run.ranks);
    for (int power = run.first_power ? run.first_power : 28;
         power <= (run.last_power ? run.last_power : 33); power++) {
        double bytes = ldexp(1, power);
        double time_us = 20 + run.latency_us + bytes * factor / run.gb_per_s / 1e3;
        log = text_printf("%s%.0f %.0f float sum -1 %.2f %.2f %.2f 0\n", log, bytes, bytes / 4,
                          time_us, bytes / time_us / 1e3, factor * bytes / time_us / 1e3);
    }
    return text_printf("%s# Out of bounds values : 0 OK\n", log);
}

/* Checks the folder "post", whose first cause must be `fault_key`; NULL stands for healthy. */
static void assert_answer(const char *arguments, const char *fault_key, const char *text)
{
    outcome result = run_calibrate(text_printf("check %s post", arguments ? arguments : ""), "");
    const char *printed = result.out;
    ck_assert_msg(result.status == (fault_key ? 1 : 0), "%.900s%.300s", printed, result.err);
    if (fault_key)
        ASSERT_HAS(printed, text_printf("Likely cause: %s", fault_named(fault_key)->title));
    ck_assert_ptr_eq(strstr(printed, "Verdict against"), printed);
    ASSERT_HAS(printed, text ? text : "");
}

static void post(const char *name, const char *text)
{
    mkdir("post", 0777);
    write_text(text_printf("post/%s", name), text);
}

/* clang-format off */
static const struct {
    const char *before;
    const char *gpu;
    int ranks;
    int nodes;
    double gb_per_s;
    const char *cause;
    const char *text;
    const char *arguments;
    const char *op;
} posts[] = {
    /* The system comes from the GPU's name. */
    {"", H100, 8, 1, 480, .text = "against dgx-h100: healthy"},
    {"", A100, 8, 1, 232, .text = "against dgx-a100"},
    {"", "AMD Instinct MI300X", 8, 1, 315, .text = "against amd-mi300x"},
    {"", "AMD Instinct MI300X", 2, 1, 46, .text = "against amd-mi300x"},
    {"", "NVIDIA H20-3e", 8, 1, 470, .text = "against hgx-h20"},
    {"", "NVIDIA H800", 8, 1, 210, .text = "against hgx-h800"},
    {"", "NVIDIA GB200", 8, 2, 830, .text = "against gb200-nvl72"},
    {"", "NVIDIA GH200 480GB", 2, 2, 23, .text = "a NIC of 200G"},
    {"", "Tesla V100-SXM2-16GB", 8, 1, 125, .text = "against dgx1-v100"},
    {"", H100, 2, 1, 118, .text = "boards of 4 GPUs"},
    {"", H100, 8, 1, 150, .cause = "scale_up"},
    {"", H100, 8, 1, 18, .cause = "host_memory"},
    /* Cards come in many builds. */
    {"", "NVIDIA A100 80GB PCIe", 2, 1, 200, .text = "NVLink bridges"},
    {"", "NVIDIA H100 NVL", 2, 1, 240, .text = "NVLink bridges"},
    {"", "NVIDIA RTX A6000", 2, 1, 40, .text = "NVLink bridges"},
    {"", "NVIDIA GeForce RTX 3090", 4, 1, 6, .text = "against pcie-gen3"},
    {"", "NVIDIA L40S", 10, 1, 12, .text = "per_node=16"},
    {"", "NVIDIA H200 NVL", 4, 1, 310, .text = "against pcie-h200-nvl"},
    {"", "NVIDIA H200 NVL", 4, 1, 30, .text = "against pcie-gen5"},
    {"", "AMD Instinct MI210", 4, 1, 18, .text = "library=rccl"},
    {"", "NVIDIA Novel 9000", 4, 1, 18, .text = "against pcie-gen4"},
    {"", "NVIDIA GeForce RTX 4090", 4, 1, 0.9, .cause = "scale_up"},
    /* A network that is not shown is not accused, unless no ordinary one is as slow. */
    {"", H100, 32, 4, 380, .text = "normal for 8 x 400G NICs per node."},
    {"", H100, 32, 4, 95, .text = "4 x 200G NICs per node; on 8 x 400G NICs per node expect"},
    {"", H100, 32, 4, 3, .cause = "sockets"},
    {"", H100, 16, 4, 23, .text = "x 200G"},
    {"", A100, 32, 4, 23, .text = "normal for 1 x 200G"},
    {"", "NVIDIA GeForce RTX 4090", 2, 2, 2.7, .text = "a NIC of 25G"},
    {"", H100, 32, 4, 95, "nics", .arguments = "--set network.nics=8 --set network.link=ib-ndr"},
    {EIGHT_NICS, H100, 32, 4, 190, .text = "normal for 8 x 200G"},
    {EIGHT_NICS INFO("NET/IB: [0] mlx5_0:uverbs0:1/IB speed=400000"), H100, 32, 4, 240, .cause = "nics"},
    {EIGHT_NICS, H100, 32, 4, 45, .cause = "nics"},
    {INFO("NET/IB : Using [0]mlx5_0:1/RoCE [RO]") INFO("NET/IB : Made virtual device [0] name=mlx5_0 speed=100000 ndevs=1"),
     H100, 32, 4, 11.5, .text = "normal for 1 x 100G"},
    {INFO("NET/OFI Selected Provider is efa"), H100, 32, 4, 360, .text = "against aws-p5"},
    {"", H100, 16, 2, 45, .cause = "network"},
    {"", "NVIDIA GB200", 8, 2, 190, .cause = "mnnvl"},
    {"", "NVIDIA GB200", 4, 1, 190, .cause = "scale_up"},
    {"", "NVIDIA A10G", 4, 1, 3.3, .text = "against pcie-gen3"},
    /* Settings that change what to expect. */
    {"NCCL_ALGO=Ring ./all_reduce_perf -g 1\n", H100, 8, 1, 360, .text = "NCCL_ALGO=Ring; without it"},
    {"export NCCL_NVLS_ENABLE=0\n", H100, 8, 1, 360, .text = "NCCL_NVLS_ENABLE=0"},
    {"mpirun -x NCCL_ALGO='^NVLS' \\\n", H100, 8, 1, 360, .text = "ring all_reduce"},
    {"NCCL_ALGO=\"tree;allreduce:ring\" x\n", H100, 8, 1, 360, .text = "ring all_reduce"},
    {INFO("NCCL_ALGO set by environment to Tree"), H100, 8, 1, 340, .op = "sendrecv"},
    {"# export NCCL_ALGO=Ring\n", H100, 8, 1, 350, .cause = "nvls"},
    {INFO("NVLS multicast support is not available on dev 0"), H100, 8, 1, 360, "nvls", .text = "run.log:1: NVLS multicast"},
    /* Causes that a line states. */
    {"NCCL_P2P_DISABLE=1 ./all_reduce_perf\n", H100, 8, 1, 25, "host_memory", .text = "run.log:1: NCCL_P2P_DISABLE=1"},
    {INFO("Channel 00 : 0[0] -> 1[1] via SHM/direct/direct"), A100, 2, 1, 9, "host_memory", .text = "via SHM"},
    {"mpirun -x NCCL_IB_DISABLE=1\n", A100, 16, 2, 22, "sockets", .text = "NCCL_IB_DISABLE=1"},
    {INFO("Using network Socket"), "NVIDIA L40S", 4, 2, 2.5, "sockets", .text = "Using network Socket"},
    {"mpirun -x NCCL_IB_HCA=mlx5_0:1\n", H100, 32, 4, 46, "nics", .text = "NCCL_IB_HCA=mlx5_0:1"},
    {"srun --export=ALL,NCCL_IB_HCA==mlx5_0,mlx5_1\n", H100, 8, 2, 92, "nics", .arguments = "--system dgx-h100"},
    {INFO("NET/IB : Using " FOUR_NICS), H100, 32, 4, 190, "nics", "NET/IB : Using", .arguments = "--system dgx-h100"},
    {EIGHT_NICS INFO("Connected all rings, use ring PXN 0 GDR 0"), H100, 32, 4, 120, "gpudirect", .text = "GDR 0"},
    {EIGHT_NICS INFO("Channel 00/0 : 0[0] -> 8[0] [send] via NET/IB/0/GDRDMA"), H100, 2, 2, 9, .cause = "acs"},
    {INFO("comm 0x1 rank 0 nRanks 8 nNodes 2 localRanks 4 localRank 0 MNNVL 0"), "NVIDIA GB200", 8, 2, 250, .cause = "mnnvl"},
    {"NCCL_MAX_NCHANNELS=2 x\n", A100, 8, 1, 35, .cause = "channels"},
    {INFO("NET/IB : No device found."), A100, 16, 2, 20, "sockets", .text = "No device found"},
    {INFO("NET/IB : Using " FOUR_NICS "[4]mlx5_4:1/IB [5]mlx5_5:1/IB [6]mlx5_6:1/IB"), H100, 32, 4, 190, "nics", .text = "NET/IB : Using"},
    /* Lines that healthy machines print too are causes only of a large loss. */
    {INFO("GPU Direct RDMA Disabled for GPU 0 / HCA 0 (distance 8 > 5)"), H100, 32, 4, 90, "gpudirect", .text = "distance 8"},
    {INFO("GPU Direct RDMA Disabled for GPU 0 / HCA 0 (distance 8 > 5)"), H100, 32, 4, 190, .text = "normal for"},
    {INFO("Channel 00/0 : 7[7] -> 8[0] [send] via NET/IB/0"), H100, 32, 4, 90, "gpudirect", .text = "[send]"},
    {INFO("GPU Direct RDMA Disabled for GPU 0 / HCA 4") INFO("via NET/IB/0/GDRDMA"), H100, 32, 4, 95, .text = "normal for"},
    {INFO("NET/IB : No device found.") INFO("NET/OFI Selected Provider is efa"), A100, 32, 4, 42, .text = "against aws-p4d"},
    {"ACSCtl: SrcValid+ TransBlk- ReqRedir+\n", H100, 32, 4, 60, "acs", .text = "SrcValid+"},
    {"ACSCtl: SrcValid+ TransBlk- ReqRedir+\n", H100, 32, 4, 380, .text = "normal for"},
    /* The timings win over a setting, and a line that does not matter is no cause. */
    {"NCCL_ALGO=Ring x\n", H100, 8, 1, 485, .text = "so it is ignored"},
    {"NCCL_P2P_DISABLE=1 NCCL_IB_DISABLE=1 NCCL_IB_HCA=mlx5_0 x\n", H100, 32, 4, 380, .text = "8 x 400G"},
    {"NCCL_P2P_DISABLE=1 x\n", H100, 8, 1, 150, .cause = "scale_up"},
    {"export NCCL_P2P_DISABLE=1\nNCCL_P2P_DISABLE=0 x\n", A100, 8, 1, 60, .cause = "scale_up"},
    {"NCCL_P2P_DISABLE=1 x\n", "NVIDIA GeForce RTX 4090", 8, 1, 14, .text = "healthy"},
    {"NCCL_IB_HCA=mlx5 x\n", H100, 32, 4, 46, .text = "1 x 400G"},
    {"NCCL_IB_HCA=mlx5_0 x\n", H100, 2, 2, 47, .text = "a NIC of 400G"},
    {"NCCL_IB_HCA=mlx5_0,mlx5_1,mlx5_2,mlx5_3 x\n", H100, 32, 4, 190, .text = "4 x 400G"},
    {INFO("Using network Socket") INFO("+ NET[1.2] - NET/0"), "NVIDIA L40S", 2, 2, 1.1, .text = "a NIC of 10G"},
    {INFO("Using network Socket"), H100, 2, 2, 5, .arguments = "--set network.link=tcp-100g"},
    {INFO("NVLS multicast support is not available on dev 0"), H100, 4, 1, 300, .text = "healthy"},
    {INFO("Channel 00/0 : 0[0] -> 1[1] via P2P/CUMEM"), H100, 8, 1, 18, .cause = "scale_up"},
    {INFO("Using network Socket"), H100, 8, 1, 480, .text = "healthy"},
    {INFO("Channel 00 : 0[0] -> 1[1] via SHM/direct/direct"), "NVIDIA A100 80GB PCIe", 4, 1, 11, .text = "healthy"},
    /* The paste lacks the list of ranks. */
    {"", NULL, 8, 1, 480, .text = "only if it is h100-sxm", .arguments = "--nodes 1 --ranks 8"},
    {"$ ./build/all_reduce_perf -b 1G -g 8\n", NULL, 8, 1, 480, .text = "8 ranks over 1 node"},
    {"$ srun -N 2 --ntasks-per-node=4 all_reduce_perf -g 1\n", NULL, 8, 2, 320, .text = "8 ranks over 2 nodes"},
    {"$ mpirun -np 8 -H a:2,b:2,c:2,d:2 all_reduce_perf\n", NULL, 8, 4, 95, .text = "8 ranks over 4 nodes"},
    {"GPU 0: NVIDIA A100-SXM4-40GB (UUID: GPU-1)\n", NULL, 8, 1, 90, "scale_up", .arguments = "--nodes 1 --ranks 8"},
};
/* clang-format on */

START_TEST(a_post_gets_the_maintainers_answer)
{
    post("run.log", log_of((posted_run){posts[_i].before, posts[_i].gpu, posts[_i].ranks,
                                        posts[_i].nodes, posts[_i].gb_per_s, .op = posts[_i].op}));
    assert_answer(posts[_i].arguments, posts[_i].cause, posts[_i].text);
}
END_TEST

#define RUN(before, gpu, ranks, nodes, gb_per_s)                                                   \
    log_of((posted_run){before, gpu, ranks, nodes, gb_per_s, .op = NULL})

START_TEST(one_large_row_is_enough)
{
    posted_run run = {"", H100, 8, 1, 470, .first_power = 30, .last_power = 30};
    post("run.log", log_of(run));
    assert_answer(NULL, NULL, "at 1 GiB the bus bandwidth is 4");
    run.gb_per_s = 150;
    post("run.log", log_of(run));
    assert_answer(NULL, "scale_up", NULL);
    run.first_power = run.last_power = 16;
    post("run.log", log_of(run));
    expect_status(3, "check post");
}
END_TEST

START_TEST(an_unnamed_slow_gpu_gets_no_verdict)
{
    post("run.log", RUN("", NULL, 8, 1, 20));
    ASSERT_HAS(expect_status(3, "check --nodes 1 --ranks 8 post").out, "No file names the GPU");
    ASSERT_HAS(expect_status(2, "fit --nodes 1 --ranks 8 post").err, "needs --base");
}
END_TEST

START_TEST(one_thread_for_all_gpus_slows_only_small_sizes)
{
    posted_run run = {
        "# nThread 1 nGpus 8 minBytes 8\n", H100, 8, 1, 480, .first_power = 3, .latency_us = 15};
    post("run.log", log_of(run));
    assert_answer("--system dgx-h100", NULL, "one thread launches on 8 GPUs");
    run.before = "# nThread 1 nGpus 1 minBytes 8\n";
    post("run.log", log_of(run));
    assert_answer("--system dgx-h100", "launch", NULL);
}
END_TEST

START_TEST(a_setting_counts_for_its_own_run_only)
{
    post("runs.log",
         text_printf("%s%s", RUN("$ NCCL_ALGO=Ring ./all_reduce_perf -b 1G\n", H100, 8, 1, 360),
                     RUN("$ ./all_reduce_perf -b 1G\n", H100, 8, 1, 350)));
    assert_answer(NULL, "nvls", "on 1 of 2 curves");
    post("runs.log", text_printf("%s%s", RUN("$ export NCCL_ALGO=Ring\n", H100, 8, 1, 360),
                                 RUN("$ ./all_reduce_perf -b 1G\n", H100, 8, 1, 350)));
    assert_answer(NULL, NULL, NULL);
}
END_TEST

START_TEST(a_debug_log_speaks_for_its_folder)
{
    post("good.log", RUN("", H100, 32, 4, 380));
    mkdir("post/bad", 0777);
    post("bad/run.log", RUN("", H100, 32, 4, 20));
    post("bad/debug.log", INFO("Using network Socket"));
    assert_answer("--report post/page.html", "sockets",
                  "post/bad/debug.log:1: Using network Socket");
}
END_TEST

START_TEST(the_best_run_of_a_folder_shows_the_network)
{
    post("a.log", RUN("", H100, 32, 4, 95));
    post("b.log", RUN("", H100, 32, 4, 95));
    assert_answer(NULL, NULL, NULL);
    post("c.log", RUN("", H100, 32, 4, 380));
    assert_answer(NULL, "nics", "on 2 of 3 curves");
    post("d.log", RUN("", A100, 8, 1, 230));
    ASSERT_HAS(expect_status(2, "check post").err, "check them one at a time");
}
END_TEST

START_TEST(a_bump_at_middle_sizes_implies_no_faster_network)
{
    post("t.csv",
         "op,ranks,nodes,bytes,time_us\nall_reduce,32,4,16MiB,346\nall_reduce,32,4,32MiB,661\n"
         "all_reduce,32,4,256MiB,5700\nall_reduce,32,4,1GiB,22100\nall_reduce,32,4,4GiB,90000\n");
    post("gpus.txt", "GPU 0: " A100 " (UUID: GPU-1)\n");
    assert_answer(NULL, NULL, "normal for 4 x 200G");
}
END_TEST

START_TEST(curves_within_and_across_domains_are_told_apart)
{
    post("t.csv", "op,ranks,nodes,ranks_per_domain,bytes,time_us\nall_reduce,2,2,1,1GiB,22500\n");
    assert_answer("--system gb200-nvl72", NULL, "over 2 nodes (1 in each domain)");
}
END_TEST

START_TEST(a_collapse_is_one_cause)
{
    const char *rows = "op,ranks,nodes,bytes,time_us\n";
    for (int power = 24; power <= 33; power++)
        rows = text_printf("%sall_reduce,32,4,%.0f,%f\n", rows, ldexp(1, power),
                           100 + ldexp(1, power) / (power < 31 ? 48e3 : 15e3));
    post("a.csv", rows);
    post("b.csv", rows);
    post("gpus.txt", "GPU 0: " H100 " (UUID: GPU-1)\n");
    assert_answer(NULL, "collapse", "from 2 GiB on");
    ck_assert_ptr_null(strstr(expect_status(1, "check post").out, "Other causes"));
}
END_TEST

START_TEST(a_fall_over_the_last_two_sizes_is_a_collapse)
{
    const char *rows = "op,ranks,nodes,bytes,time_us\nalltoall,16,2,1GiB,66000\n"
                       "alltoall,16,2,2GiB,130000\nalltoall,16,2,16GiB,2100000\n";
    post("gpus.txt", "GPU 0: " H100 " (UUID: GPU-1)\n");
    post("t.csv", text_printf("%salltoall,16,2,8GiB,750000\n", rows));
    assert_answer(NULL, "collapse", "from 16 GiB on");
}
END_TEST

START_TEST(a_slow_gpu_is_named_once)
{
    const char *matrix = "Device: 0, NVIDIA L40S, pciBusID: 1\n"
                         "Unidirectional P2P=Enabled Bandwidth (P2P Writes) Matrix (GB/s)\n"
                         "   D\\D 0 1 2 3\n";
    for (int row = 0; row < 4; row++) {
        matrix = text_printf("%s %d", matrix, row);
        for (int column = 0; column < 4; column++)
            matrix = text_printf("%s %s%s", matrix,
                                 row == column             ? "700.00"
                                 : row == 2 || column == 2 ? "6.50"
                                                           : "26.00",
                                 column == 3 ? "\n" : "");
    }
    post("p2p.txt", matrix);
    assert_answer(NULL, "gpu", "GPU 2's copies take 4.0 times");
    ck_assert_ptr_null(strstr(expect_status(1, "check post").out, "Other causes"));
}
END_TEST

static const char *perftest_of(const char *before, const char *device, double gigabits_per_s)
{
    return text_printf("%s RDMA_Write BW Test\n Dual-port : OFF  Device : %s\n"
                       " #bytes #iterations BW peak[Gb/sec] BW average[Gb/sec] MsgRate[Mpps]\n"
                       " 8388608 5000 0.00 %.2f %.6f\n",
                       before, device, gigabits_per_s, gigabits_per_s * 1e3 / 8 / 8388608);
}

START_TEST(a_slow_port_is_named)
{
    post("a.txt", perftest_of("", "mlx5_0", 195));
    assert_answer(NULL, NULL, "200G");
    post("b.txt", perftest_of("", "mlx5_1", 390));
    assert_answer(NULL, "port", "mlx5_0 gives 24.4 GB/s");
    post("a.txt", perftest_of("$ ib_write_bw --use_cuda=0\nallocated GPU buffer address at 0x7f\n",
                              "mlx5_1", 110));
    assert_answer(NULL, "acs", "on GPU memory");
}
END_TEST

START_TEST(a_nic_that_shows_as_two_devices_gives_each_half)
{
    post("a.txt", perftest_of("", "rocep1s0f0", 93));
    post("b.txt", perftest_of("", "roceP2p1s0f0", 109));
    assert_answer("--system dgx-spark", NULL, NULL);
}
END_TEST

static const char *ibstat_of(int slow_port)
{
    const char *text = "";
    for (int port = 0; port < 8; port++)
        text = text_printf("%sCA 'mlx5_%d'\n Port 1:\n  State: Active\n  Rate: %d\n"
                           "  Link layer: InfiniBand\n",
                           text, port, port == slow_port ? 100 : 400);
    return text;
}

START_TEST(ibstat_settles_the_network)
{
    post("run.log", RUN("", H100, 32, 4, 95));
    post("node0.txt", ibstat_of(-1));
    assert_answer(NULL, "nics", "a node has 8 NICs");
    post("node1.txt", ibstat_of(5));
    assert_answer(NULL, "port", "mlx5_5 runs at 100 Gb/s");
}
END_TEST

#define MATRIX(link, of_gpu_3)                                                                     \
    " GPU0 GPU1 GPU2 GPU3 mlx5_0 CPU Affinity\n"                                                   \
    "GPU0 X " link " " link " " of_gpu_3 " NODE 0-7\n"                                             \
    "GPU1 " link " X " link " " of_gpu_3 " NODE 0-7\n"                                             \
    "GPU2 " link " " link " X " of_gpu_3 " SYS 8-15\n"                                             \
    "GPU3 " of_gpu_3 " " of_gpu_3 " " of_gpu_3 " X SYS 8-15\n"

START_TEST(a_topology_shows_the_board_and_its_faults)
{
    post("run.log", RUN("", NULL, 4, 1, 215));
    post("topo.txt", MATRIX("NV4", "NV4"));
    assert_answer("--nodes 1 --ranks 4", NULL, "guessed from the topology");
    ASSERT_HAS(expect_status(0, "topology post/topo.txt").out, "extends: hgx-a100x4");
    post("run.log", RUN("", A100, 4, 1, 110));
    post("topo.txt", MATRIX("NV12", "NV6"));
    assert_answer(NULL, "scale_up", "GPU 3 has 6 links");
    post("run.log", RUN("", A100, 4, 1, 15));
    post("topo.txt", MATRIX("PHB", "PHB"));
    assert_answer(NULL, "scale_up", "only PCIe joins the GPUs");
}
END_TEST

START_TEST(a_topology_that_lists_no_links_does_not_deny_them)
{
    post("run.log", RUN("", H100, 2, 1, 330));
    post("topo.xml", "<system version=\"1\">\n<cpu>\n<pci class=\"0x030200\"/>\n"
                     "<pci class=\"0x030200\"/>\n</cpu>\n</system>\n");
    assert_answer(NULL, NULL, "a node has 2 GPUs\n");
}
END_TEST

START_TEST(clues_without_timings_ask_for_a_benchmark)
{
    post("node0.txt", ibstat_of(-1));
    post("debug.log", INFO("Using network Socket"));
    ASSERT_HAS(expect_status(2, "check post").err, "add the output of a benchmark");
}
END_TEST

START_TEST(fit_finds_its_base_as_check_does)
{
    post("run.log", RUN(INFO("NET/IB : Using " FOUR_NICS), H100, 32, 4, 95));
    ASSERT_HAS(expect_status(0, "fit --output ours.yaml post").err, "as in dgx-h100, with");
    ck_assert_double_eq(value_of("ours.yaml", "network.nics"), 4);
    ASSERT_WITHIN(value_of("ours.yaml", "network.link.rate"), 25e9, 0.01);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("reports");
    TCase *tests = scratch_case(suite, "reports");
    tcase_add_loop_test(tests, a_post_gets_the_maintainers_answer, 0, sizeof posts / sizeof *posts);
    tcase_add_test(tests, one_large_row_is_enough);
    tcase_add_test(tests, an_unnamed_slow_gpu_gets_no_verdict);
    tcase_add_test(tests, one_thread_for_all_gpus_slows_only_small_sizes);
    tcase_add_test(tests, a_setting_counts_for_its_own_run_only);
    tcase_add_test(tests, a_debug_log_speaks_for_its_folder);
    tcase_add_test(tests, the_best_run_of_a_folder_shows_the_network);
    tcase_add_test(tests, a_bump_at_middle_sizes_implies_no_faster_network);
    tcase_add_test(tests, curves_within_and_across_domains_are_told_apart);
    tcase_add_test(tests, a_collapse_is_one_cause);
    tcase_add_test(tests, a_fall_over_the_last_two_sizes_is_a_collapse);
    tcase_add_test(tests, a_slow_gpu_is_named_once);
    tcase_add_test(tests, a_slow_port_is_named);
    tcase_add_test(tests, a_nic_that_shows_as_two_devices_gives_each_half);
    tcase_add_test(tests, ibstat_settles_the_network);
    tcase_add_test(tests, a_topology_shows_the_board_and_its_faults);
    tcase_add_test(tests, a_topology_that_lists_no_links_does_not_deny_them);
    tcase_add_test(tests, clues_without_timings_ask_for_a_benchmark);
    tcase_add_test(tests, fit_finds_its_base_as_check_does);
    return suite;
}
