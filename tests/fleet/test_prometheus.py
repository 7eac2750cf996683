"""The real Prometheus, with the files in examples/deploy."""
import json
import re
import shlex
import shutil
import socket
import urllib.parse
import urllib.request
from pathlib import Path

import pytest

from support.build import REPOSITORY
from support.metrics import busy_ns, scrape
from support.process import Process, run, wait_until

DEPLOY = REPOSITORY / "examples/deploy"
RANKS = 8
RCCL = {"NCCL_P2P_DISABLE": 1, "NCCL_SOCKET_IFNAME": "lo", "HSA_NO_SCRATCH_RECLAIM": 1,
        "NCCL_TOPO_FILE": REPOSITORY / "tests/simgpu/examples/libraries/rccl_topology.xml"}

pytestmark = pytest.mark.skipif(not shutil.which("prometheus"), reason="needs Prometheus")


def promtool(*words, **options):
    result = run(["promtool", *words], **options)
    assert result.status == 0, result.out + result.err


@pytest.fixture
def ask(exporter, tmp_path):
    """ask(query) gives its results from a Prometheus that scrapes the exporter."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = (DEPLOY / "prometheus.yml").read_text().replace("30s", "250ms")
    (tmp_path / "prometheus.yml").write_text(
        re.sub(r"targets: .*", f"targets: ['127.0.0.1:{exporter.port}']", settings))
    shutil.copy(DEPLOY / "alerts.yml", tmp_path)
    server = Process(["prometheus", "--config.file=prometheus.yml", "--storage.tsdb.path=tsdb",
                      f"--web.listen-address=127.0.0.1:{port}"], cwd=tmp_path)
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def results(query):
        with opener.open(f"http://127.0.0.1:{port}/api/v1/query?" +
                         urllib.parse.urlencode({"query": query})) as reply:
            return json.load(reply)["data"]["result"]
    wait_until(lambda: "ready to receive" in server.err, 120)
    wait_until(lambda: results("up == 1"), 120)
    return results


def test_the_rules_pass_their_tests():
    promtool("check", "config", DEPLOY / "prometheus.yml")
    promtool("test", "rules", Path(__file__).with_name("alerts_test.yml"))


@pytest.mark.serial
def test_eight_ranks_are_scraped_and_fill_the_dashboard(rocm_7, start, rtl, ask):
    rank = shlex.join(map(str, rocm_7.script(
        "allocate:2", "repeat:100", "push:step #", "gemm:5", "ncclDevKernel_AllReduce", "wait",
        "pop", "sleep:20", "again", "until:go")))
    job = start("--metrics-only --hang-timeout 600 --label 'note=a \"b\"\\'", on=rocm_7,
                env={**RCCL, "SIMGPU_GPUS": RANKS, "WORLD_SIZE": RANKS}, shell=f"""
        for i in $(seq 0 {RANKS - 1}); do RANK=$i ROCR_VISIBLE_DEVICES=$i {rank} & done
        {rocm_7.program('rccl')} processes 2 0""")
    samples = scrape(rtl, job.id, lambda samples: samples.sum("processes") == RANKS and samples.sum(
        "top_kernel_calls_total", kernel="ncclDevKernel_AllReduce") == 100 * RANKS)
    promtool("check", "metrics", input=rtl("metrics", "--once").out)
    # Six steps and the ending of rccl.hip, on two ranks.
    assert samples.sum("collective_size_bytes_sum") == 2 * (6 * ((4 << 18) + 2 * (2 << 16)) +
                                                            (4 << 18) + (4 << 17) + (2 << 17))

    def by_gpu(name):
        return {int(row["metric"]["gpu"]): float(row["value"][1])
                for row in ask(f'sum by (gpu) (rtl_{name}{{job_id="{job.id}"}})')}
    kernels = [packet for packet in job.log if packet.type == "kernel"]
    on_gpu = {gpu: [each for each in kernels if each.gpu == gpu] for gpu in range(RANKS)}
    wait_until(lambda: by_gpu("kernels_total") == {gpu: len(on_gpu[gpu]) for gpu in on_gpu})
    for gpu in range(2, RANKS):  # RCCL copies too
        assert round(by_gpu("gpu_busy_seconds_total")[gpu] * 1e9) == busy_ns(on_gpu[gpu])

    dashboard = json.loads((DEPLOY / "dashboard.json").read_text())
    queries = [target["expr"] for panel in dashboard["panels"] for target in panel["targets"]]
    queries += [re.match(r"label_values\((.*), \w+\)", variable["query"])[1]
                for variable in dashboard["templating"]["list"] if variable["type"] == "query"]
    for query in queries:
        rows = ask(query.replace("$job_id", job.id).replace("$host", ".*")
                   .replace("$__rate_interval", "10m"))
        assert any(row["value"][1] != "NaN" for row in rows), query
    for name in set(re.findall(r"(?<!:)\brtl_\w+", (DEPLOY / "alerts.yml").read_text())):
        assert ask(name), name


@pytest.mark.parametrize("recipe", ["slurm.sh", "traced-server.service"])
def test_the_recipes_options_are_ones_that_rtl_takes(rtl, recipe):
    options = re.search(r"rtl (trace .*?) -- ", (DEPLOY / recipe).read_text(), re.DOTALL)[1]
    assert rtl(*shlex.split(options.replace("\\\n", "")), "--echo", "--", "true").out


def test_the_pods_variables_are_ones_that_rtl_takes(gpu, tmp_path):
    recipe = (DEPLOY / "kubernetes.yaml").read_text().replace("/shared", str(tmp_path))
    env = dict(re.findall(r'name: (RTL_\w+), value: "?([^"}]+)', recipe))
    job = gpu.traced(*gpu.script("gemm"), env=env)
    assert (job.status, job.err) == (0, "")
    assert len(list(tmp_path.glob("rtl/train/host-*.json"))) == 1
